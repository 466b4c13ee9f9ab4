#include "core/base/error.h"
#include "core/io/mat_file.h"
#include "core/io/model_file.h"
#include "core/io/npz.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <cstring>

using namespace sunder;
using namespace sunder::test;

namespace {

std::string saveModelToBytes(const Model& model) {
    const TemporaryDirectory directory;
    saveModel(model, directory / "m.npz", IfExists::Fail);
    return readFile(directory / "m.npz", 1e7);
}

Model loadModelFromBytes(const std::string& bytes) {
    const TemporaryDirectory directory;
    writeFile(directory / "m.npz", bytes, IfExists::Fail);
    return loadModel(directory / "m.npz");
}

/// The error message from loading a valid model whose `member` is replaced by `bytes`.
std::string captureErrorWithReplacedMember(const std::string& member, const std::string& bytes) {
    npz::Members members = npz::unpackArchive(saveModelToBytes(*getSmallModel()));
    members[member] = bytes;
    return captureErrorMessage([&] { loadModelFromBytes(npz::packArchive(members)); });
}

} // namespace

class ModelFileTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void modelRoundTripsThroughFile() {
        Model model = *getSmallModel();
        model.methodArrays["more"] = makeRandomMatrix(3, 5, 1);
        model.refinement = {{.step = 10, .training = -1.0 / 3, .validation = NAN}};
        model.noiseFiles = {{"räum \"1\".wav", "ab12", TimeRange{0.1, 2}}};
        const Model restored = loadModelFromBytes(saveModelToBytes(model));
        QVERIFY(restored.settings == model.settings);
        QCOMPARE(restored.trainedInBfloat16, model.trainedInBfloat16);
        QVERIFY(restored.speech.bases == model.speech.bases && restored.noise.bases == model.noise.bases);
        QVERIFY(restored.methodArrays == model.methodArrays);
        QVERIFY(restored.speechFiles == model.speechFiles && restored.noiseFiles == model.noiseFiles);
        QCOMPARE(restored.noise.history.size(), 20);
        QVERIFY(restored.noise.history.back().crossError == model.noise.history.back().crossError);
        QVERIFY(restored.refinement.at(0).training == -1.0 / 3 && std::isnan(restored.refinement.at(0).validation));
        QVERIFY(saveModelToBytes(restored) == saveModelToBytes(model));
    }

    void encodedMatrixMatchesNumpyOutput() {
        // numpy.save of numpy.asfortranarray([[1, 2], [3, 4]], dtype="float32")
        using namespace std::string_literals;
        const std::string header = "{'descr': '<f4', 'fortran_order': True, 'shape': (2, 2), }";
        QCOMPARE(npz::encodeMatrix(Matrix{{1, 2}, {3, 4}}),
                 "\x93NUMPY\1\0v\0"s + header + std::string(59, ' ') + "\n\0\0\x80?\0\0@@\0\0\0@\0\0\x80@"s);
    }

    void loadsModelWrittenByNumpy() {
        const Model model = loadModel(getFixturePath("from-numpy.npz"));
        QCOMPARE(model.settings.rank, 3);
        QCOMPARE(model.settings.windowSamples, 64);
        QCOMPARE(model.settings.rateHz, 8000);
        QCOMPARE(model.speechFiles.at(0).name, "é😀.wav");
        const Matrix ramp = Vector::LinSpaced(99, 0, 98).reshaped<Eigen::RowMajor>(33, 3);
        QVERIFY(model.speech.bases.isApprox(ramp.colwise().normalized()));
        QVERIFY(model.noise.bases.isApprox(model.speech.bases.colwise().reverse()));
        QVERIFY(model.methodArrays.empty());
    }

    void corruptionIsDetected() {
        const std::string intact = saveModelToBytes(*getSmallModel());
        std::string corrupted = intact;
        corrupted[intact.rfind("NUMPY") + 1000] ^= 1;
        VERIFY_CONTAINS(captureErrorMessage([&] { loadModelFromBytes(corrupted); }),
                        "m.npz: is not a usable model: speech_dictionary.npy is damaged");
        VERIFY_CONTAINS(captureErrorMessage([&] { loadModelFromBytes(intact.substr(0, intact.size() / 2)); }),
                        "is truncated");
        VERIFY_CONTAINS(captureErrorMessage([] { loadModelFromBytes(""); }), "it is empty");
        VERIFY_CONTAINS(captureErrorMessage(
                            [] { loadModelFromBytes(npz::packArchive({{"meta.json", R"({"format_version": 1})"}})); }),
                        "holds no speech_dictionary");
    }

    void excessiveSizesAreRejected() {
        std::string archive = saveModelToBytes(*getSmallModel());
        const std::uint32_t fourGigabytes = 0xF0000000;
        std::memcpy(archive.data() + archive.find("PK\1\2") + 24, &fourGigabytes, 4);
        VERIFY_CONTAINS(captureErrorMessage([&] { loadModelFromBytes(archive); }), "exceeds the limit of 512 MB");
        std::string array = npz::encodeMatrix(Matrix::Ones(2, 2));
        array.replace(array.find("(2, 2)"), 24, "(2000000000, 2000000000)");
        VERIFY_CONTAINS(captureErrorWithReplacedMember("noise_dictionary.npy", array),
                        "noise_dictionary declares 2000000000 x 2000000000");
        VERIFY_CONTAINS(
            captureErrorWithReplacedMember("meta.json", std::string(100000, '[') + std::string(100000, ']')), "nested");
    }

    void invalidContentsGiveSpecificErrors() {
        VERIFY_CONTAINS(captureErrorWithReplacedMember("meta.json", R"({"format_version": 2})"),
                        "a newer Sunder is needed");
        VERIFY_CONTAINS(captureErrorWithReplacedMember("meta.json", "[]"), "no format_version");
        VERIFY_CONTAINS(
            captureErrorWithReplacedMember("meta.json", R"({"format_version": 1, "settings": {"rank": 9}})"),
            "513 x 9");
        VERIFY_CONTAINS(
            captureErrorWithReplacedMember("meta.json", R"({"format_version": 1, "seed": 1, "settings": {"seed": 2}})"),
            "seed");
        VERIFY_CONTAINS(captureErrorWithReplacedMember("meta.json", R"({"format_version": 1, "refinement": [1]})"),
                        "refinement");
        VERIFY_CONTAINS(
            captureErrorWithReplacedMember("noise_dictionary.npy", npz::encodeMatrix(-Matrix::Ones(513, 8))),
            "negative");
        VERIFY_CONTAINS(
            captureErrorWithReplacedMember("noise_dictionary.npy", npz::encodeMatrix(Matrix::Constant(513, 8, NAN))),
            "NaN");
        QCOMPARE(captureErrorWithReplacedMember("meta.json", "\xEF\xBB\xBF{\r\n\"format_version\": 1\r\n}\r\n"),
                 "no error");
    }

    void matlabExportContainsDictionaries() {
        const TemporaryDirectory directory;
        exportMatlab(*getSmallModel(), directory / "m.mat", IfExists::Fail);
        const std::string bytes = readFile(directory / "m.mat", 1e7);
        QVERIFY(bytes.starts_with("MATLAB 5.0 MAT-file"));
        // The name, padded to 8 bytes, then the tag of 513 x 8 singles (type 7) and their values by column.
        const std::size_t tag = bytes.find("noise_dictionary") + 16;
        QCOMPARE(bytes.substr(tag, 8), std::string("\7\0\0\0\x20\x40\0\0", 8));
        Matrix stored(513, 8);
        std::memcpy(stored.data(), bytes.data() + tag + 8, 0x4020);
        QVERIFY(stored == getSmallModel()->noise.bases);
        VERIFY_CONTAINS(
            captureErrorMessage([&] { exportMatlab(*getSmallModel(), directory / "m.mat", IfExists::Fail); }),
            "exists");
    }
};

SUNDER_REGISTER_TEST(ModelFileTest)
#include "model_file_test.moc"
