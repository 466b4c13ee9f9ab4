#include "tests/support/test_registry.h"

#include <QCoreApplication>
#include <QFileInfo>
#include <QMap>
#include <QTest>
#include <QTextStream>

namespace sunder::test {
namespace {

QMap<QString, TestFactory>& getTestFactories() {
    static QMap<QString, TestFactory> factories;
    return factories;
}

} // namespace

bool registerTest(TestFactory factory, std::source_location location) {
    getTestFactories().insert(QFileInfo(location.file_name()).baseName(), factory);
    return true;
}

int runRegisteredTest() {
    QStringList arguments = QCoreApplication::arguments();
    const TestFactory factory = getTestFactories().value(arguments.value(1));
    if (factory == nullptr) {
        QTextStream(stderr) << "Usage: " << arguments.first() << " TEST [Qt Test arguments]\nTEST is one of:\n  "
                            << getTestFactories().keys().join("\n  ") << '\n';
        return 2;
    }
    arguments.removeAt(1);
    QCoreApplication::setAttribute(Qt::AA_Use96Dpi);
    return QTest::qExec(factory().get(), arguments);
}

QStringList getCurrentTestArguments() {
    return {QCoreApplication::arguments().at(1), QTest::currentTestFunction()};
}

} // namespace sunder::test
