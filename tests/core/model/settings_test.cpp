#include "core/io/files.h"
#include "core/io/settings_json.h"
#include "core/model/parameters.h"
#include "core/model/presets.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <nlohmann/json.hpp>

using namespace sunder;
using namespace sunder::test;

class SettingsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void jsonRoundTripsAndRejectsInvalidValues() {
        const Settings settings{
            .method = Method::Ortho, .windowSamples = 1024, .seed = 2147483647, .methodParameters = {{"mu", 0.3}}};
        QVERIFY(parseSettings(nlohmann::json::parse(toJson(settings).dump())) == settings);
        QCOMPARE(getParameter("method").parse("CRE"), static_cast<double>(Method::Cre));
        VERIFY_CONTAINS(captureErrorMessage([] { std::ignore = getParameter("lambda_s").parse("0,5"); }),
                        "decimal point");
        for (const char* text : {R"({"rank": 2.5})", R"({"rank": [1]})", R"({"rank": "nan"})", R"({"rank": 1e300})"}) {
            VERIFY_CONTAINS(captureErrorMessage([&] { parseSettings(nlohmann::json::parse(text)); }), "rank cannot be");
        }
        QCOMPARE(resolveWindowSamples({.windowSamples = autoWindow}), 512);
        QCOMPARE(resolveWindowSamples({.windowSamples = autoWindow, .rateHz = 48000}), 1536);
        QCOMPARE(resolveWindowSamples({}), 1024);
        QCOMPARE(resolveWindowSamples({.rateHz = 48000}), 3072);
        QCOMPARE(resolveWindowSamples({.method = Method::Refined}), 1536);
    }

    void methodParametersCompareByValue() {
        Settings settings;
        QCOMPARE(settings.methodParameters.get("mu"), 0.03);
        settings.methodParameters.set("refinement_steps", 7);
        settings.methodParameters.set("mu", 2);
        QVERIFY(settings == (Settings{.methodParameters = {{"mu", 2}, {"refinement_steps", 7}}}));
        QVERIFY(settings != (Settings{.methodParameters = {{"mu", 2}}}));
        getParameter("mu").set(settings, 0.03);
        getParameter("refinement_steps").set(settings, 600);
        QVERIFY(settings == Settings());
        VERIFY_CONTAINS(captureErrorMessage([&] { settings.methodParameters.set("rank", 3); }),
                        "rank is a member of Settings");
        VERIFY_CONTAINS(captureErrorMessage([&] { settings.methodParameters.set("nu", 3); }), "no setting called 'nu'");
    }

    void previewReducesTheTrainingWork() {
        const Settings preview = makePreviewSettings({});
        QVERIFY(preview == (Settings{.iterations = 18,
                                     .frameStride = 64,
                                     .methodParameters = {{"refinement_steps", 38}, {"adaptation_steps", 0}}}));
        QCOMPARE(makePreviewSettings({.iterations = 7}).iterations, 7);
        QCOMPARE(makePreviewSettings({.frameStride = 1000}).frameStride, 4096);
    }

    void referencePageListsEveryParameter() {
        const std::string page = readFile(getFixturePath("../../docs/parameters.md"), 100000);
        for (const Parameter& entry : getParameters()) {
            const std::string row = "| `" + std::string(entry.key) + "` | " + entry.format(entry.get({})) + " | " +
                                    entry.describeRange() + " | " + std::string(entry.help) + " |";
            QVERIFY2(page.contains(row), row.c_str());
        }
    }
};

SUNDER_REGISTER_TEST(SettingsTest)
#include "settings_test.moc"
