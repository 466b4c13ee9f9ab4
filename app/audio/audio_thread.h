#pragma once

#include <QObject>

#include <mutex>

class QThread;

namespace sunder {

/// Returns the thread that owns all audio streams, so that a blocked GUI thread causes no dropout. It starts on first
/// use and stops when the application exits. Call this from the GUI thread.
QThread* getAudioThread();

/// Qt's event queue synchronizes the GUI thread and the audio thread, but with a lock that ThreadSanitizer cannot see.
/// To make that order visible, a thread holds this lock while it sends data, and the receiver takes it once.
std::unique_lock<std::mutex> lockAudioQueue();

/// Queues `command(*stream)` for the stream's thread. Commands run in the order in which they are queued.
template <class Stream, class Command>
void queueStreamCommand(Stream* stream, Command command) {
    const auto lock = lockAudioQueue();
    auto run = [stream, command = std::move(command)]() mutable {
        lockAudioQueue().unlock();
        command(*stream);
    };
    QMetaObject::invokeMethod(stream, std::move(run), Qt::QueuedConnection);
}

/// Disconnects `stream` from `owner`, and deletes it on the audio thread, at the latest when that thread stops.
void releaseStream(QObject* stream, const QObject* owner);

} // namespace sunder
