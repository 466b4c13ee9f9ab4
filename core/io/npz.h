#pragma once

#include "core/base/matrix.h"

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

/// NumPy archives, as specified by numpy.lib.format. An Error states the cause, and the caller adds the file name.
namespace sunder::npz {

constexpr std::uint64_t maxBytes = 512'000'000; ///< limits both the compressed and the uncompressed size
constexpr int maxMembers = 256;

/// Maps each member's name to its bytes.
using Members = std::map<std::string, std::string>;

/// Creates an uncompressed zip archive. The output is deterministic.
std::string packArchive(const Members& members);

/// Reads a zip archive, compressed or not, and verifies every checksum.
Members unpackArchive(std::string_view archive);

/// Encodes `matrix` as a .npy member of float32 in Fortran order.
std::string encodeMatrix(const Matrix& matrix);

/// Whether the member is a two-dimensional array of floats.
bool isMatrix(std::string_view npy);

/// Reads a .npy member of float32 or float64, in either order.
Matrix decodeMatrix(std::string_view npy);

/// Reads JSON text that NumPy stored as a string array, as numpy.savez does with a str or bytes argument.
std::string decodeJsonText(std::string_view npy);

} // namespace sunder::npz
