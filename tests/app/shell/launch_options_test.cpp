#include "app/shell/launch_options.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

using namespace sunder;

class LaunchOptionsTest : public QObject {
    Q_OBJECT

    using Arguments = std::vector<std::string>;

private Q_SLOTS:
    void everyFlagIsParsed() {
        const auto options = parseLaunchOptions(Arguments{
            "study.sunder", "--speech", "a.wav", "b.wav@1-2", "--noise=c.wav", "d.wav", "--mixture", "e.wav", "--seed",
            "7", "--threads=3", "--view", "tune", "--theme", "dark", "--size", "1280x720", "--screenshot", "f.png"});
        QVERIFY(options.has_value());
        QCOMPARE(options->project, "study.sunder");
        QCOMPARE(options->speech, (Arguments{"a.wav", "b.wav@1-2"}));
        QCOMPARE(options->noise, (Arguments{"c.wav", "d.wav"}));
        QCOMPARE(options->mixture, "e.wav");
        QVERIFY(options->seed == 7U && options->threadCount == 3 && options->theme == Theme::Dark);
        QCOMPARE(options->view, "tune");
        QVERIFY(options->hasViewFlag && !parseLaunchOptions(Arguments{"memo.m4a"})->hasViewFlag);
        QVERIFY(options->size == QSize(1280, 720));
        QCOMPARE(options->screenshot, "f.png");
    }

    void pathsKeepTheirBytes() {
        const Arguments paths{"λ.wav", "latin1-\xe9.wav"};
        QCOMPARE(parseLaunchOptions(Arguments{"--speech", paths[0], paths[1]})->speech, paths);
    }

    void helpAndVersionAreRecognized() {
        const LaunchMessage help = parseLaunchOptions(Arguments{"--help"}).error();
        const LaunchMessage version = parseLaunchOptions(Arguments{"--version"}).error();
        QVERIFY(!help.isError && !version.isError && version.text.starts_with("sunder 0."));
        for (const std::string_view name : viewNames) {
            VERIFY_CONTAINS(help.text, name);
        }
    }

    void usageErrorNamesTheArgument() {
        const std::vector<std::pair<Arguments, std::string>> cases{
            {{"--nonesuch"}, "nonesuch"},           {{"--mixture"}, "--mixture"},
            {{"--demo", "study.sunder"}, "--demo"}, {{"a.sunder", "b.sunder"}, "b.sunder"},
            {{"--view", "nonesuch"}, "--view"},     {{"--view", "tune", "--view", "learn"}, "--view"},
            {{"--theme", "blue"}, "--theme"},       {{"--seed", "-1"}, "--seed"},
            {{"--threads", "many"}, "--threads"},   {{"--size", "1280"}, "--size"},
            {{"--size", "1280x10"}, "--size"},      {{"--screenshot", "window.jpg"}, ".png"}};
        for (const auto& [arguments, expected] : cases) {
            const auto options = parseLaunchOptions(arguments);
            QVERIFY2(!options.has_value() && options.error().isError, expected.c_str());
            VERIFY_CONTAINS(options.error().text, expected);
        }
    }
};

SUNDER_REGISTER_TEST(LaunchOptionsTest)
#include "launch_options_test.moc"
