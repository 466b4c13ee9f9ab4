#include "app/audio/audio_thread.h"

#include <QCoreApplication>
#include <QThread>

namespace sunder {

QThread* getAudioThread() {
    static QThread* const thread = [] {
        auto* newThread = new QThread(QCoreApplication::instance());
        newThread->setObjectName("audio");
        // A stopping thread skips its queued commands, but still deletes the released streams.
        QObject::connect(newThread, &QThread::finished, [] { lockAudioQueue().unlock(); });
        newThread->start();
        qAddPostRoutine([] {
            getAudioThread()->requestInterruption(); // ends a wait for an unresponsive sound server
            getAudioThread()->quit();
            getAudioThread()->wait();
        });
        return newThread;
    }();
    return thread;
}

std::unique_lock<std::mutex> lockAudioQueue() {
    static std::mutex mutex;
    return std::unique_lock(mutex);
}

void releaseStream(QObject* stream, const QObject* owner) {
    // Otherwise the owner's destructor would disconnect while the audio thread destroys the stream.
    stream->disconnect(owner);
    queueStreamCommand(stream, [](const QObject&) {}); // orders the deletion after this thread's accesses
    stream->deleteLater();
}

} // namespace sunder
