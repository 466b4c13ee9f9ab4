#include "app/session/document.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QSet>
#include <QTest>

using namespace sunder;
using namespace sunder::test;

class DocumentTest : public QObject {
    Q_OBJECT

    const Parameter& lambdaS_ = getParameter("lambda_s");

private Q_SLOTS:
    void gestureIsOneUndoStepUnlessValueIsUnchanged() {
        Document document;
        const auto dragThrough = [&](std::initializer_list<double> values) {
            document.beginGesture();
            for (const double value : values) {
                document.setParameter(lambdaS_, value);
            }
            document.endGesture();
        };
        dragThrough({0.6, 0.7, 0.8});
        dragThrough({0.1, 0.8});
        dragThrough({0.2, 0.3});
        QCOMPARE(document.history().count(), 2);
        document.history().undo();
        QCOMPARE(document.settings().lambdaS, 0.8);
        document.history().undo();
        QCOMPARE(document.settings().lambdaS, Settings().lambdaS);
        QVERIFY(document.history().isClean());
    }

    void rankChangeClearsMutedBases() {
        Document document;
        document.setMutedBases({3, 1, 3});
        document.setParameter(lambdaS_, 0.7);
        QCOMPARE(document.request().constraints.mutedBases, (std::vector{1, 3}));
        document.setParameter(getParameter("rank"), 2);
        QVERIFY(document.request().constraints.mutedBases.empty());
    }

    void eachMethodKeepsItsOwnWeights() {
        Document document;
        const auto chooseMethod = [&](Method method) {
            document.setParameter(getParameter("method"), static_cast<double>(method));
        };
        const Parameter& snrFloor = getParameter("snr_floor");
        document.applyPreset(findPreset("paper"));
        chooseMethod(Method::Sparse);
        QVERIFY(document.settings().sparsity > 0);
        document.setMutedBases({1});
        chooseMethod(Method::Wiener);
        QVERIFY(document.request().constraints.mutedBases.empty());
        document.setParameter(snrFloor, -5);
        chooseMethod(Method::Standard);
        QCOMPARE(document.settings().sparsity, 0.0);
        chooseMethod(Method::LogMmse);
        QCOMPARE(snrFloor.get(document.settings()), snrFloor.defaultValue);
        chooseMethod(Method::Wiener);
        QCOMPARE(snrFloor.get(document.settings()), -5.0);
    }

    void addedPinsAreOneUndoStepWithUniqueNames() {
        Document document;
        const auto makePin = [](const std::string& name, int rank) { return Pin{name, {.settings = {.rank = rank}}}; };
        document.addPins({makePin("A", 2), makePin("A", 3), makePin("Duplicate", 2), makePin("", 4)}, "pins");
        QCOMPARE(document.pins().size(), 3U);
        QCOMPARE(document.pins()[1].name, "A (2)");
        VERIFY_CONTAINS(document.pins()[2].name, "rank 4");

        std::vector<Pin> excessPins;
        for (int rank = 10; excessPins.size() < Project::maxPins; ++rank) {
            excessPins.push_back(makePin("B", rank));
        }
        VERIFY_CONTAINS(captureErrorMessage([&] { document.addPins(excessPins, "pins"); }), "at most 64");
        QCOMPARE(document.history().count(), 1);
        document.history().undo();
        QVERIFY(document.pins().empty());
        document.history().redo();
        QCOMPARE(document.pins().size(), 3U);
    }

    void systemIsPinnedButNeverBecomesDocumentRequest() {
        Document document;
        const Request request{.settings = {.rank = 4}, .system = ExternalSystem{.name = "files", .path = "/enhanced"}};
        document.setRequest(request, "request");
        QVERIFY(!document.request().system);
        document.history().undo();

        document.openRequest(request, "request");
        QCOMPARE(document.request(), Request{.settings = request.settings});
        QCOMPARE(document.findPin(request), std::optional(0));
        document.history().undo();
        QCOMPARE(document.project(), Project());
    }

    void summaryOmitsSettingsWithoutEffect() {
        QCOMPARE(formatRequestSummary({.settings = {.method = Method::Wiener, .rank = 4}}),
                 "Wiener, SNR smoothing 0.98, SNR floor -25");
        QCOMPARE(formatRequestSummary({.settings = {.rank = 4}, .system = ExternalSystem{.name = "afftdn"}}), "afftdn");
    }

    void everyUsedParameterChangesRequestSummary() {
        QCOMPARE(formatRequestSummary({.settings = {.iterations = 50, .seed = 2}}),
                 "CRE, λS 0.02, λN 0.2, iterations 50, seed 2");
        QSet<QString> names{formatRequestSummary({})};
        for (const Parameter& changedParameter : getParameters()) {
            if (getMethod(Method::Cre).usesParameter(changedParameter.key)) {
                Request request;
                changedParameter.set(request.settings, changedParameter.get({}) == changedParameter.maximum
                                                           ? changedParameter.minimum
                                                           : changedParameter.maximum);
                QVERIFY2(!names.contains(formatRequestSummary(request)), changedParameter.key.data());
                names << formatRequestSummary(request);
            }
        }
    }
};

SUNDER_REGISTER_TEST(DocumentTest)
#include "document_test.moc"
