#include "core/io/mat_file.h"

#include "core/base/error.h"
#include "core/io/lazy_library.h"
#include "core/io/model_metadata.h"
#include "core/model/config.h"

#include <matio.h>
#include <nlohmann/json.hpp>

#include <array>
#include <sys/mman.h>
#include <unistd.h>

#define MATIO(function) SUNDER_LAZY_FUNCTION(SUNDER_MATIO_SONAME, function)

namespace sunder {
namespace {

struct MatVariable {
    std::string name;
    matio_classes classType;
    matio_types type;
    std::array<std::size_t, 2> shape;
    const void* values;
};

bool writeVariable(mat_t* output, MatVariable variable) {
    matvar_t* handle =
        MATIO(Mat_VarCreate)(variable.name.c_str(), variable.classType, variable.type, 2, variable.shape.data(),
                             const_cast<void*>(variable.values), MAT_F_DONT_COPY_DATA);
    const bool written = handle != nullptr && MATIO(Mat_VarWrite)(output, handle, MAT_COMPRESSION_NONE) == 0;
    MATIO(Mat_VarFree)(handle);
    return written;
}

/// libmatio ignores failed writes, so it writes to a file in memory, which a full disk does not affect.
class MemoryFile {
public:
    MemoryFile() = default;
    ~MemoryFile() { close(descriptor_); }
    MemoryFile(const MemoryFile&) = delete;
    MemoryFile& operator=(const MemoryFile&) = delete;

    [[nodiscard]] std::string path() const { return "/proc/self/fd/" + std::to_string(descriptor_); }

private:
    int descriptor_ = memfd_create("sunder.mat", MFD_CLOEXEC);
};

} // namespace

void exportMatlab(const Model& model, const std::filesystem::path& file, IfExists ifExists) {
    const auto binCount = static_cast<std::size_t>(makeStftConfig(model.settings).getBinCount());
    const Eigen::VectorXd frequencies = Eigen::VectorXd::LinSpaced(binCount, 0, model.settings.rateHz / 2.0);
    const std::string metadata = serializeMetadata(model).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
    std::vector<MatVariable> variables{
        {"frequencies_hz", MAT_C_DOUBLE, MAT_T_DOUBLE, {binCount, 1}, frequencies.data()},
        {"meta_json", MAT_C_CHAR, MAT_T_UINT8, {1, metadata.size()}, metadata.data()}};
    for (const auto& [name, array] : listArrays(model)) {
        const std::array shape{static_cast<std::size_t>(array->rows()), static_cast<std::size_t>(array->cols())};
        variables.emplace_back(name, MAT_C_SINGLE, MAT_T_SINGLE, shape, array->data());
    }

    const MemoryFile memoryFile;
    // The default header holds the time of day.
    mat_t* output =
        MATIO(Mat_CreateVer)(memoryFile.path().c_str(), "MATLAB 5.0 MAT-file, written by Sunder", MAT_FT_MAT5);
    const bool written = output != nullptr && std::ranges::all_of(variables, [&](const MatVariable& variable) {
                             return writeVariable(output, variable);
                         });
    if (output == nullptr || MATIO(Mat_Close)(output) != 0 || !written) {
        throw Error(file, "cannot be written (libmatio failed to encode it)");
    }
    writeFile(file, readFile(memoryFile.path(), std::numeric_limits<std::uintmax_t>::max()), ifExists);
}

} // namespace sunder
