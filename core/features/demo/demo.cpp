#include "core/features/demo/demo.h"

#include "core/audio/audio_file.h"
#include "core/base/error.h"
#include "core/features/demo/noises.h"
#include "core/model/presets.h"

#include <cstdlib>

namespace sunder {
namespace fs = std::filesystem;
namespace {

fs::path getDemoCacheRoot() {
    if (const char* cache = std::getenv("XDG_CACHE_HOME"); cache != nullptr && *cache == '/') {
        return cache;
    }
    const char* home = std::getenv("HOME");
    if (home == nullptr) {
        throw Error("The demo needs a cache directory for its noise files: set HOME or XDG_CACHE_HOME");
    }
    return fs::path(home) / ".cache";
}

AudioFileRef findDemoSpeech(const std::string& number) {
    const fs::path file = getDataDirectory() / "demo" / ("sense_and_sensibility_01_austen_64kb-" + number + ".wav");
    if (!fs::exists(file)) {
        throw Error(file, "is missing, so the demo cannot open. Build or install Sunder again");
    }
    return {file};
}

AudioFileRef ensureDemoNoise(const std::string& split, double seconds, std::uint64_t seed) {
    const fs::path file = getDemoCacheRoot() / "sunder" / "demo" / ("engine-" + split + ".wav");
    if (!fs::exists(file)) {
        constexpr int rateHz = 16000;
        createDirectory(file.parent_path());
        writeAudio(file, {rateHz, synthesizeEngineNoise(seconds, seed, rateHz)}, IfExists::Replace);
    }
    return {file};
}

} // namespace

Request makeDemoRequest() {
    Settings settings = getPaperSettings();
    // The weights that tuning by SDR on the validation audio selects.
    settings.lambdaS = 0.15;
    settings.lambdaN = 0.025;
    return {.inputs = {.speech = {findDemoSpeech("0870"), findDemoSpeech("0880"), findDemoSpeech("0920")},
                       .noise = {ensureDemoNoise("train", 16, 1)},
                       .validationSpeech = {findDemoSpeech("0930")},
                       .validationNoise = {ensureDemoNoise("valid", 4, 2)},
                       .testSpeech = findDemoSpeech("0890"),
                       .testNoise = ensureDemoNoise("test", 6, 3)},
            .settings = settings};
}

} // namespace sunder
