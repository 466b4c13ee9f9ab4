#include "app/cli/interrupt_handler.h"

#include <atomic>
#include <csignal>
#include <semaphore.h>
#include <unistd.h>

namespace sunder::cli {
namespace {

// A signal handler may call sem_post, but not request_stop, which runs callbacks.
sem_t wakeSemaphore;
std::atomic<int> receivedSignal = 0;

void handleSignal(int signalNumber) {
    receivedSignal = signalNumber;
    sem_post(&wakeSemaphore);
}

} // namespace

InterruptHandler::InterruptHandler() {
    sem_init(&wakeSemaphore, 0, 0);
    watcher_ = std::jthread([this] {
        TEMP_FAILURE_RETRY(sem_wait(&wakeSemaphore));
        if (receivedSignal != 0) {
            source_.request_stop();
            // A thread that is blocked writing to a pipe never sees the stop request, so terminate after a 5 s timeout.
            const timespec deadline{.tv_sec = time(nullptr) + 5};
            if (TEMP_FAILURE_RETRY(sem_timedwait(&wakeSemaphore, &deadline)) != 0) {
                reraiseSignal();
            }
        }
    });
    for (const int signalNumber : {SIGINT, SIGTERM, SIGHUP}) {
        struct sigaction action{};
        sigaction(signalNumber, nullptr, &action);
        if (action.sa_handler != SIG_IGN) { // keeps a signal ignored, as nohup requires
            action.sa_handler = handleSignal;
            action.sa_flags = SA_RESETHAND | SA_RESTART;
            sigaction(signalNumber, &action, nullptr);
        }
    }
    std::signal(SIGXFSZ, SIG_IGN); // a file size limit becomes an ordinary write error
}

InterruptHandler::~InterruptHandler() {
    sem_post(&wakeSemaphore);
}

void InterruptHandler::reraiseSignal() {
    if (receivedSignal != 0) {
        std::raise(receivedSignal);
    }
}

} // namespace sunder::cli
