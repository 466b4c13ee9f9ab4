#include "core/io/hash.h"

#include "core/base/error.h"

#include <openssl/evp.h>
#include <openssl/sha.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <memory>

namespace sunder {
namespace {

class Sha256Hasher {
public:
    Sha256Hasher() {
        if (!context_ || EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr) != 1) {
            throw Error("OpenSSL does not provide SHA-256");
        }
    }

    void addBytes(std::string_view bytes) { EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()); }

    std::string computeHexDigest() {
        std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
        EVP_DigestFinal_ex(context_.get(), digest.data(), nullptr);
        constexpr std::string_view digits = "0123456789abcdef";
        std::string text;
        for (const unsigned byte : digest) {
            text += {digits[byte / 16], digits[byte % 16]};
        }
        return text;
    }

private:
    std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context_{EVP_MD_CTX_new(), &EVP_MD_CTX_free};
};

} // namespace

std::string computeSha256(std::string_view bytes) {
    Sha256Hasher hasher;
    hasher.addBytes(bytes);
    return hasher.computeHexDigest();
}

std::string computeFileSha256(const std::filesystem::path& file, const TaskContext& taskContext) {
    Sha256Hasher hasher;
    std::ifstream input(file, std::ios::binary);
    std::array<char, 1U << 16U> block{};
    while (input) {
        taskContext.throwIfCancelled();
        input.read(block.data(), block.size());
        hasher.addBytes({block.data(), static_cast<std::size_t>(input.gcount())});
    }
    if (!input.eof()) {
        throw Error(file, "cannot be read (" + std::generic_category().message(errno) + ")");
    }
    return hasher.computeHexDigest();
}

} // namespace sunder
