#include "core/io/npz.h"

#include "core/base/error.h"

#include <zip.h>

#include <array>
#include <charconv>
#include <cstring>
#include <format>
#include <memory>
#include <mutex>
#include <ranges>
#include <vector>

namespace sunder::npz {
namespace {

using ZipArchive = std::unique_ptr<zip_t, void (*)(zip_t*)>;
using ZipSource = std::unique_ptr<zip_source_t, void (*)(zip_source_t*)>;

constexpr std::string_view npyMagic = "\x93NUMPY";

ZipSource makeZipSource(std::string_view bytes) {
    ZipSource source(zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr), &zip_source_free);
    if (!source) {
        throw std::bad_alloc();
    }
    return source;
}

ZipArchive openArchive(const ZipSource& source, int flags) {
    // libzip 1.7 initializes globals during the first open. A concurrent open gets a read-only archive.
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    zip_error_t zipError;
    zip_error_init(&zipError);
    ZipArchive archive(zip_open_from_source(source.get(), flags, &zipError), &zip_discard);
    const std::string cause = zip_error_strerror(&zipError);
    zip_error_fini(&zipError);
    if (!archive) {
        throw Error("it is not a .npz archive, or is truncated or damaged (" + cause + ")");
    }
    zip_source_keep(source.get()); // the archive owns one reference
    return archive;
}

/// Reads until end of file, since libzip verifies the checksum only then.
std::string readMember(zip_t* archive, const zip_stat_t& entry) {
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(zip_fopen_index(archive, entry.index, 0), &zip_fclose);
    if (!file) {
        throw Error(std::format("{} cannot be read ({})", entry.name, zip_strerror(archive)));
    }
    std::string bytes;
    std::array<char, 1U << 16U> block{};
    while (const zip_int64_t count = zip_fread(file.get(), block.data(), block.size())) {
        if (count < 0 || bytes.size() + count > entry.size) {
            throw Error(std::format("{} is damaged ({})", entry.name,
                                    count < 0 ? zip_file_strerror(file.get()) : "longer than its declared size"));
        }
        bytes.append(block.data(), count);
    }
    return bytes;
}

struct NpyArray {
    std::string_view type; ///< "<f4"
    bool fortranOrder = false;
    std::vector<Index> shape;
    std::string_view data;
};

/// The text after `key` in the header's Python dictionary, between `openDelimiter` and any of `closeDelimiters`.
std::string_view findHeaderValue(std::string_view header, std::string_view key, char openDelimiter,
                                 std::string_view closeDelimiters) {
    const std::size_t keyOffset = header.find(key);
    const std::size_t first =
        keyOffset == std::string_view::npos ? keyOffset : header.find(openDelimiter, keyOffset + key.size());
    const std::size_t last = first == std::string_view::npos ? first : header.find_first_of(closeDelimiters, first + 1);
    if (last == std::string_view::npos) {
        throw Error("has no " + std::string(key) + " in its header");
    }
    return header.substr(first + 1, last - first - 1);
}

std::vector<Index> parseShape(std::string_view tuple) {
    std::vector<Index> shape;
    for (const auto field : tuple | std::views::split(',')) {
        const std::string_view text(field);
        const std::size_t first = text.find_first_not_of(' ');
        if (first == std::string_view::npos) {
            continue;
        }
        std::int32_t size = -1;
        std::from_chars(text.data() + first, text.data() + text.size(), size);
        if (size < 0) {
            throw Error("has an invalid shape");
        }
        shape.push_back(size);
    }
    return shape;
}

NpyArray parseArray(std::string_view npy) {
    if (!npy.starts_with(npyMagic) || npy.size() < 12 || npy[6] < 1 || npy[6] > 3) {
        throw Error("is not a NumPy array of format 1 to 3");
    }
    const std::size_t lengthBytes = npy[6] == 1 ? 2 : 4;
    std::uint32_t length = 0;
    std::memcpy(&length, npy.data() + 8, lengthBytes);
    npy.remove_prefix(8 + lengthBytes);
    if (length > npy.size() || length > 10'000) { // NumPy's own limit
        throw Error("has a damaged header");
    }
    const std::string_view header = npy.substr(0, length);
    return {.type = findHeaderValue(header, "'descr'", '\'', "'"),
            .fortranOrder = findHeaderValue(header, "'fortran_order'", ':', ",}").contains("True"),
            .shape = parseShape(findHeaderValue(header, "'shape'", '(', ")")),
            .data = npy.substr(length)};
}

template <class Number>
Matrix convertToMatrix(const NpyArray& array) {
    const Index rows = array.shape[0];
    const Index columns = array.shape[1];
    if (array.data.empty() || array.data.size() % sizeof(Number) != 0 ||
        static_cast<Index>(array.data.size() / sizeof(Number)) != rows * columns) {
        throw Error(std::format("declares {} x {} values, but contains {} bytes", rows, columns, array.data.size()));
    }
    Eigen::MatrixX<Number> stored(array.fortranOrder ? rows : columns, array.fortranOrder ? columns : rows);
    std::memcpy(stored.data(), array.data.data(), array.data.size());
    if (array.fortranOrder) {
        return stored.template cast<float>();
    }
    return stored.transpose().template cast<float>();
}

} // namespace

std::string packArchive(const Members& members) {
    const ZipSource output = makeZipSource({});
    ZipArchive archive = openArchive(output, ZIP_TRUNCATE);
    const auto requireSuccess = [&](bool succeeded) {
        if (!succeeded) {
            throw Error("the archive cannot be created: out of memory");
        }
    };
    for (const auto& [name, bytes] : members) {
        const ZipSource member = makeZipSource(bytes);
        const zip_int64_t index = zip_file_add(archive.get(), name.c_str(), member.get(), ZIP_FL_ENC_UTF_8);
        requireSuccess(index >= 0);
        zip_source_keep(member.get());
        constexpr zip_uint16_t noon = 12U << 11U; // no daylight saving transition occurs at noon
        constexpr zip_uint16_t firstOfJanuary1980 = 0x21;
        requireSuccess(zip_set_file_compression(archive.get(), index, ZIP_CM_STORE, 0) == 0 &&
                       zip_file_set_dostime(archive.get(), index, noon, firstOfJanuary1980, 0) == 0);
    }
    requireSuccess(zip_close(archive.get()) == 0);
    std::ignore = archive.release(); // zip_close has freed it

    zip_stat_t archiveStatus;
    requireSuccess(zip_source_stat(output.get(), &archiveStatus) == 0 && zip_source_open(output.get()) == 0);
    std::string bytes(archiveStatus.size, '\0');
    requireSuccess(zip_source_read(output.get(), bytes.data(), bytes.size()) == std::ssize(bytes));
    return bytes;
}

Members unpackArchive(std::string_view archive) {
    const ZipSource input = makeZipSource(archive);
    const ZipArchive zip = openArchive(input, ZIP_RDONLY);
    const zip_int64_t count = zip_get_num_entries(zip.get(), 0);
    if (count > maxMembers) {
        throw Error(std::format("it has {} members, and the limit is {}", count, maxMembers));
    }
    std::vector<zip_stat_t> entries(count);
    std::uint64_t remainingBytes = maxBytes;
    for (zip_int64_t index = 0; index < count; ++index) {
        zip_stat_t& entry = entries[index];
        if (zip_stat_index(zip.get(), index, 0, &entry) != 0) {
            throw Error(std::format("it is damaged ({})", zip_strerror(zip.get())));
        }
        if (entry.size > remainingBytes) {
            throw Error(std::format("its declared uncompressed size exceeds the limit of {} MB", maxBytes / 1'000'000));
        }
        remainingBytes -= entry.size;
    }
    Members members;
    for (const zip_stat_t& entry : entries) {
        members[entry.name] = readMember(zip.get(), entry); // as in NumPy, the last duplicate is used
    }
    return members;
}

std::string encodeMatrix(const Matrix& matrix) {
    constexpr std::uint16_t headerLength = 118; // so that the data starts at a multiple of 64
    const std::string header =
        std::format("{{'descr': '<f4', 'fortran_order': True, 'shape': ({}, {}), }}", matrix.rows(), matrix.cols());
    std::string npy = std::string(npyMagic) + '\1' + '\0' + char{headerLength} + '\0';
    npy += std::format("{:<{}}\n", header, headerLength - 1);
    return npy.append(reinterpret_cast<const char*>(matrix.data()), matrix.size() * sizeof(float));
}

bool isMatrix(std::string_view npy) {
    const NpyArray array = parseArray(npy);
    return array.shape.size() == 2 && (array.type == "<f4" || array.type == "<f8");
}

Matrix decodeMatrix(std::string_view npy) {
    const NpyArray array = parseArray(npy);
    if (!isMatrix(npy)) {
        throw Error(std::format("has {} dimension(s) of type '{}', and must be a matrix of float32 or float64",
                                array.shape.size(), array.type.substr(0, 20)));
    }
    return array.type == "<f4" ? convertToMatrix<float>(array) : convertToMatrix<double>(array);
}

std::string decodeJsonText(std::string_view npy) {
    const NpyArray array = parseArray(npy);
    if (array.type.starts_with("|S")) {
        return std::string(array.data);
    }
    if (!array.type.starts_with("<U")) {
        throw Error("must be text: pass json.dumps(meta), not the dictionary itself");
    }
    std::string text;
    for (std::size_t offset = 0; offset + 4 <= array.data.size(); offset += 4) {
        std::uint32_t codePoint = 0;
        std::memcpy(&codePoint, array.data.data() + offset, 4);
        // JSON allows non-ASCII characters only in strings, where escape sequences are equivalent.
        if (codePoint < 0x80) {
            text += static_cast<char>(codePoint);
        } else if (codePoint < 0x10000) {
            text += std::format("\\u{:04x}", codePoint);
        } else {
            text += std::format("\\u{:04x}\\u{:04x}", 0xd7c0 + (codePoint >> 10U), 0xdc00 + (codePoint & 0x3ffU));
        }
    }
    return text;
}

} // namespace sunder::npz
