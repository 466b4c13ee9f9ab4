#pragma once

#include "core/base/matrix.h"

#include <QTemporaryDir>
#include <QTest>

#include <cstdint>
#include <filesystem>
#include <string>

namespace sunder::test {

/// Returns the directory in SUNDER_TEST_DATA, which contains corpus/, audio-formats/ and metric-pairs/. Empty if the
/// variable is not set.
std::filesystem::path getDataSetDirectory();

bool hasDataSets();

/// A temporary directory that the destructor removes.
class TemporaryDirectory {
public:
    [[nodiscard]] std::filesystem::path path() const { return directory_.path().toStdString(); }
    std::filesystem::path operator/(const std::filesystem::path& name) const { return path() / name; }

private:
    QTemporaryDir directory_;
};

/// Syllable-like bursts of harmonics with a gliding pitch.
Signal makeSyntheticSpeech(double seconds, std::uint64_t seed, int rateHz = 16000);

/// Stationary low-pass filtered noise.
Signal makeSyntheticNoise(double seconds, std::uint64_t seed, int rateHz = 16000);

/// Uniform values from 0.1 to 1.1.
Matrix makeRandomMatrix(Index rows, Index columns, std::uint64_t seed);

/// Returns the message of the Error that `action` throws, or "no error".
std::string captureErrorMessage(const std::function<void()>& action);

} // namespace sunder::test

/// Makes a failed QCOMPARE print a std::string's value instead of "<null>".
template <>
inline char* QTest::toString(const std::string& t) {
    return qstrdup(t.c_str());
}

/// Skips the test, with a message, if SUNDER_TEST_DATA is not set.
#define SKIP_WITHOUT_DATA_SETS()                                                                                       \
    if (!sunder::test::hasDataSets()) {                                                                                \
        QSKIP("Set SUNDER_TEST_DATA to the directory that contains corpus/, audio-formats/ and metric-pairs/.");       \
    }

/// Fails unless the std::string `text` contains `part`. The failure message is `text`.
#define VERIFY_CONTAINS(text, part)                                                                                    \
    do {                                                                                                               \
        const std::string checkedText = (text);                                                                        \
        QVERIFY2(checkedText.contains(part), checkedText.c_str());                                                     \
    } while (false)

/// Fails unless `actual` is within `tolerance` of `expected`. The failure message has both values.
#define VERIFY_NEAR(actual, expected, tolerance)                                                                       \
    do {                                                                                                               \
        const double checkedActual = (actual);                                                                         \
        const double checkedExpected = (expected);                                                                     \
        QVERIFY2(std::abs(checkedActual - checkedExpected) <= (tolerance),                                             \
                 qPrintable(QString("%1 is not %2").arg(checkedActual, 0, 'g', 9).arg(checkedExpected, 0, 'g', 9)));   \
    } while (false)
