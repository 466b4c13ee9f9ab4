#pragma once

#include <QObject>
#include <QStringList>

#include <memory>
#include <source_location>

// Test classes share a few programs, because each program costs a link and a compilation of the heavy headers.

namespace sunder::test {

using TestFactory = std::unique_ptr<QObject> (*)();

/// Registers a test class under the stem of its source file. Returns true, so that it can initialize a constant.
bool registerTest(TestFactory factory, std::source_location location = std::source_location::current());

/// Runs the class that the application's first argument names, and passes the other arguments to Qt Test. Without a
/// known name it lists the names. Returns the exit status.
int runRegisteredTest();

/// The arguments that make a child process of this program run the current test function alone.
QStringList getCurrentTestArguments();

} // namespace sunder::test

#define SUNDER_REGISTER_TEST(TestClass)                                                                                \
    const bool is##TestClass##Registered =                                                                             \
        sunder::test::registerTest([] -> std::unique_ptr<QObject> { return std::make_unique<TestClass>(); });
