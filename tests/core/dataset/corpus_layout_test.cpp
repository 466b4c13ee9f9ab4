#include "core/audio/audio_file.h"
#include "core/base/random.h"
#include "core/dataset/corpus.h"
#include "core/dataset/directories.h"
#include "core/features/experiment/corpus_audio.h"
#include "core/io/files.h"
#include "tests/support/synthetic_corpus.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <algorithm>
#include <format>
#include <fstream>
#include <set>

using namespace sunder;
using namespace sunder::test;
namespace fs = std::filesystem;

namespace {

/// NIST SPHERE with the fields that TIMIT's files have.
void writeMockSphereFile(const fs::path& file, Index length, std::uint64_t seed) {
    std::string bytes = std::format("NIST_1A\n   1024\ndatabase_id -s5 TIMIT\nchannel_count -i 1\nsample_count -i {}\n"
                                    "sample_rate -i 16000\nsample_n_bytes -i 2\nsample_byte_format -s2 01\n"
                                    "sample_sig_bits -i 16\nend_head\n",
                                    length);
    bytes.resize(1024, ' ');
    Random random(seed);
    for (Index i = 0; i < length; ++i) {
        bytes += {static_cast<char>(random.nextUint64()), static_cast<char>(random.nextInt(16) - 8)};
    }
    std::ofstream(file, std::ios::binary) << bytes;
}

/// Writes a mock corpus with TIMIT's directories and file types, fewer speakers and sentences, and noise in place of
/// speech.
void writeMockTimit(const fs::path& root) {
    Random random(7);
    for (const auto& [part, speakers] : {std::pair{"TRAIN", 64}, {"TEST", 34}}) {
        for (int i = 0; i < speakers; ++i) {
            const fs::path speaker = root / part / std::format("DR{}/{}{}{:02}0", i % 8 + 1, "FM"[i % 2], part[1], i);
            createDirectory(speaker);
            const bool isTest = speakers < 64;
            for (const auto& [name, seconds] :
                 {std::pair{"SA1", 0.1}, {"SI648", isTest ? 0.1 : 1.8}, {"SX37", isTest ? 0.2 : 2.9}}) {
                writeMockSphereFile(speaker / (std::string(name) + ".WAV"), static_cast<Index>(seconds * 16000),
                                    random.nextUint64());
                std::ofstream(speaker / (std::string(name) + ".PHN")) << "0 3050 h#\n";
            }
        }
    }
    createDirectory(root / "DOC");
}

std::set<std::string> listSpeakers(const std::vector<Recording>& recordings) {
    std::set<std::string> speakers;
    for (const Recording& recording : recordings) {
        speakers.insert(recording.source.path.parent_path().filename());
    }
    return speakers;
}

} // namespace

class CorpusLayoutTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void paperPresetSamplesSplitsFromTimitAndNoisex() {
        const TemporaryDirectory scratch;
        writeMockTimit(scratch / "timit/TIMIT");
        std::uint64_t seed = 0;
        for (const char* name : {"babble.wav", "F16.WAV", "factory1.wav", "machinegun.wav", "pink.wav"}) {
            ++seed;
            writeSignal(scratch / "NOISEX-92" / name, makeSyntheticNoise(seed == 1 ? 235.2 : 12, seed, 19980), 19980);
        }
        const CorpusRequest request{.directory = scratch.path(), .paperPreset = true};
        const ExperimentPlan plan = planExperiment({.corpus = request});
        const Splits& speech = plan.corpus.speech;
        std::set<std::string> allSpeakers;
        for (const auto& [part, count] : {std::pair{&speech.train, 56}, {&speech.valid, 4}, {&speech.test, 32}}) {
            const std::set<std::string> speakers = listSpeakers(*part);
            QCOMPARE(std::ssize(*part), count);
            QCOMPARE(std::ranges::count(speakers, 'F', [](const std::string& name) { return name[0]; }), count / 2);
            QVERIFY(
                std::ranges::none_of(*part, [](const Recording& recording) { return recording.name.contains("/SA"); }));
            allSpeakers.insert_range(speakers);
        }
        QCOMPARE(allSpeakers.size(), 92U);
        const auto addSeconds = [](double sum, const Recording& recording) {
            return sum + readDurationSeconds(recording.source.path);
        };
        VERIFY_NEAR(std::ranges::fold_left(speech.train, 0.0, addSeconds), 130, 0.6);

        QCOMPARE(plan.corpus.noises.size(), 4U);
        const Splits& babble = plan.corpus.noises[2];
        QVERIFY(babble.train[0].source.range == (TimeRange{0, 120}) &&
                babble.valid[0].source.range == (TimeRange{125, 145}));
        VERIFY_NEAR(loadRecording(babble.test[0], 16000)->seconds(), 85.2, 0.02);

        const Corpus fullCorpus = findCorpus({.directory = scratch / "timit", .noiseDirectory = scratch / "NOISEX-92"});
        QVERIFY(fullCorpus.speech.test.size() == 68 && fullCorpus.noises.size() == 5);
        QVERIFY(listSpeakers(fullCorpus.speech.train) == listSpeakers(speech.train));
    }

    void invalidLayoutErrorNamesMissingPart() {
        const TemporaryDirectory scratch;
        const fs::path corpus = scratch / "corpus";
        writeSyntheticCorpus(corpus);
        const auto captureError = [&](CorpusRequest request) {
            request.directory = corpus / request.directory;
            return captureErrorMessage([&] { findCorpus(request); });
        };
        VERIFY_CONTAINS(captureError({.directory = "absent"}), "cannot be read as a directory");
        VERIFY_CONTAINS(captureError({.directory = "noise"}), "is not a corpus");
        VERIFY_CONTAINS(captureError({.noises = {"wind"}}), "it has hiss, rumble");
        VERIFY_CONTAINS(captureError({.paperPreset = true}), "contains no TIMIT");
        fs::rename(corpus / "noise/hiss/valid.wav", corpus / "noise/hiss/VALID.WAV");
        QCOMPARE(captureError({.noises = {"Hiss"}}), "no error");
        fs::copy(corpus / "noise/hiss/VALID.WAV", corpus / "noise/hiss/valid.flac");
        VERIFY_CONTAINS(captureError({}), "has both VALID.WAV and valid.flac");
        fs::remove_all(corpus / "speech/valid");
        VERIFY_CONTAINS(captureError({}), "no directory or audio file called 'valid'");
    }
};

SUNDER_REGISTER_TEST(CorpusLayoutTest)
#include "corpus_layout_test.moc"
