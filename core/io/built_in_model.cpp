#include "core/io/built_in_model.h"

#include "core/io/hash.h"
#include "core/io/model_file.h"

#include <string_view>

#ifdef __clang__
#pragma clang diagnostic ignored "-Wc23-extensions" // #embed
#endif

namespace sunder {
namespace {

/// Embedded, because a program that links the static library has no data directory beside it.
std::string_view getBuiltInModelBytes() {
    // NOLINTNEXTLINE(*-avoid-c-arrays): the size is deduced from the file
    static const unsigned char bytes[] = {
#embed "../../resources/models/universal.npz" if_empty(0)
    };
    return {reinterpret_cast<const char*>(bytes), sizeof(bytes)};
}

} // namespace

ModelPtr loadBuiltInModel() {
    static const ModelPtr model =
        std::make_shared<const Model>(parseModel(getBuiltInModelBytes(), "The built-in universal.npz"));
    return model;
}

const std::string& getBuiltInModelSha256() {
    static const std::string digest = computeSha256(getBuiltInModelBytes());
    return digest;
}

} // namespace sunder
