#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

struct SF_VIRTUAL_IO;

namespace sunder {

/// The destination of an encoder's bytes. It stores the first error, which libsndfile ignores when it writes a header.
class ByteSink {
public:
    /// Stores `bytes` at `offset`. Returns 0, or an errno value.
    using Store = std::function<int(std::int64_t offset, std::string_view bytes)>;

    explicit ByteSink(Store store) : store_(std::move(store)) {}

    /// The callback table for sf_open_virtual, which takes a ByteSink as its user data.
    static SF_VIRTUAL_IO* callbacks();

    void write(std::string_view bytes);
    void seek(std::int64_t position) { position_ = position; }
    [[nodiscard]] std::int64_t getPosition() const { return position_; }

    /// The errno value of the first failed write, or 0.
    [[nodiscard]] int errorCode() const { return errorCode_; }
    [[nodiscard]] std::int64_t size() const { return size_; }

private:
    Store store_;
    std::int64_t position_ = 0;
    std::int64_t size_ = 0;
    int errorCode_ = 0;
};

ByteSink::Store storeInFile(int descriptor);

/// `bytes` must outlive the sink.
ByteSink::Store storeInMemory(std::string& bytes);

/// Writes `preamble` first, and ignores writes to offsets that were already sent.
ByteSink::Store storeInPipe(int descriptor, std::string preamble);

} // namespace sunder
