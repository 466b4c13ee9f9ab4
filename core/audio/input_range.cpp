#include "core/audio/input_range.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

namespace sunder {

void InputRange::endAtSignature(std::vector<std::string_view> signatures, std::int64_t position) {
    signatures_ = std::move(signatures);
    scannedOffset_ = begin_ + position;
}

void InputRange::overlayBytes(std::int64_t position, std::string bytes) {
    overlayPosition_ = position;
    overlay_ = std::move(bytes);
}

std::size_t InputRange::read(std::span<char> bytes) noexcept {
    if (position_ >= end_ - begin_ - (end_ == unbounded ? std::ssize(bytes) : 0)) {
        return 0;
    }
    const std::int64_t offset = begin_ + position_;
    scanForSignature(offset + std::ssize(bytes));
    const std::int64_t available = std::clamp<std::int64_t>(end_ - offset, 0, std::ssize(bytes));
    const auto count = static_cast<std::int64_t>(input_->read(offset, bytes.first(available)));
    const std::int64_t overlayEnd = std::min(position_ + count, overlayPosition_ + std::ssize(overlay_));
    for (std::int64_t i = std::max(position_, overlayPosition_); i < overlayEnd; ++i) {
        bytes[i - position_] = overlay_[i - overlayPosition_];
    }
    position_ += count;
    return count;
}

std::string InputRange::peek(std::int64_t position, std::size_t count) {
    std::string bytes(count, '\0');
    const std::int64_t savedPosition = std::exchange(position_, position);
    bytes.resize(read(bytes));
    position_ = savedPosition;
    return bytes;
}

std::int64_t InputRange::seek(std::int64_t offset, int whence) noexcept {
    const std::int64_t origin = whence == SEEK_CUR ? position_ : whence == SEEK_END ? getSize() : 0;
    if (offset < -origin || offset > unbounded - origin) {
        return -1;
    }
    return position_ = origin + offset;
}

std::int64_t InputRange::getSize() noexcept {
    if (!input_->isSeekable()) {
        return end_ - begin_;
    }
    scanForSignature(input_->getSize());
    return std::max<std::int64_t>(0, std::min(end_, input_->getSize()) - begin_);
}

void InputRange::discardBefore(std::int64_t position) noexcept {
    input_->discardBefore(std::min(begin_ + position, scannedOffset_));
}

std::optional<std::int64_t> InputRange::findNextStream() {
    getSize();
    return endsAtSignature_ ? std::optional(end_) : std::nullopt;
}

void InputRange::scanForSignature(std::int64_t untilOffset) noexcept {
    constexpr std::size_t stepBytes = 1U << 14U;
    constexpr std::size_t maxSignatureBytes = 16;
    std::array<char, stepBytes + maxSignatureBytes> block; // filled by read()
    while (scannedOffset_ < std::min(untilOffset, end_)) {
        const std::size_t count = input_->read(scannedOffset_, block);
        for (const std::string_view signature : signatures_) {
            if (const void* match = memmem(block.data(), count, signature.data(), signature.size())) {
                end_ = std::min(end_, scannedOffset_ + (static_cast<const char*>(match) - block.data()));
                endsAtSignature_ = true;
            }
        }
        scannedOffset_ = count < block.size() ? unbounded : scannedOffset_ + static_cast<std::int64_t>(stepBytes);
    }
}

} // namespace sunder
