#include "tests/support/fixtures.h"

#include "core/pipeline/pipeline.h"
#include "tests/support/test_data.h"

namespace sunder::test {

std::filesystem::path getFixturePath(const std::string& name) {
    // The compiler may have been given this file's path relative to the build directory.
    const auto buildDirectory = std::filesystem::canonical("/proc/self/exe").parent_path().parent_path();
    return (buildDirectory / __FILE__).parent_path().parent_path() / "data" / name;
}

ModelPtr getSmallModel() {
    static const ModelPtr model = Pipeline().train({.speech = {makeClip("speech", makeSyntheticSpeech(4, 1), 16000)},
                                                    .noise = {makeClip("noise", makeSyntheticNoise(2, 2), 16000)}},
                                                   {.lambdaS = 0.2, .rank = 8, .iterations = 20});
    return model;
}

Clips loadCorpusClips(const std::string& relativePath) {
    return Pipeline().loadClips(std::array{AudioFileRef{getDataSetDirectory() / "corpus" / relativePath}}, 16000);
}

} // namespace sunder::test
