#include "core/base/random.h"
#include "core/features/playback/mixer.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <numbers>

using namespace sunder;

namespace {

double computeFadeInGain(Index step, Index length = 80) {
    return step >= length ? 1 : (1 - std::cos(std::numbers::pi * static_cast<double>(step) / length)) / 2;
}

std::vector<float> renderFrames(Mixer& mixer, Index frames) {
    const int channels = mixer.format().channels;
    std::vector<float> output(frames * channels);
    output.resize(mixer.render(output) * channels);
    return output;
}

Mixer makePlayingMixer(TrackSet trackSet) {
    Mixer mixer;
    mixer.setTrackSet(std::move(trackSet));
    mixer.play();
    return mixer;
}

} // namespace

class MixerTest : public QObject {
    Q_OBJECT

    const Signal rising_ = Signal::LinSpaced(4000, 0.1F, 0.9F);
    const Signal falling_ = Signal::LinSpaced(4000, -0.2F, -0.7F);

private Q_SLOTS:
    void switchesThroughSilenceAtTheSamePosition() {
        for (const auto& [rateHz, fade] : {std::pair{8000, 40}, {16000, 80}, {48000, 240}}) {
            Mixer mixer = makePlayingMixer(
                {rateHz, {makePlaybackTrack(rising_), makePlaybackTrack(falling_, 0.5F)}, SwitchMode::ThroughSilence});
            renderFrames(mixer, 1000);
            mixer.selectTrack(1);
            const auto output = renderFrames(mixer, 1000);
            for (Index i = 0; i < 1000; ++i) {
                const double expected = i < fade ? rising_[1000 + i] * (1 + std::cos(std::numbers::pi * i / fade)) / 2
                                                 : 0.5 * falling_[1000 + i] * computeFadeInGain(i - fade, fade);
                VERIFY_NEAR(output[i], expected, 1e-6);
            }
        }
    }

    void replacedTrackIsCrossfaded() {
        Mixer mixer = makePlayingMixer({16000, {makePlaybackTrack(rising_)}});
        renderFrames(mixer, 1000);
        mixer.setTrackSet({16000, {makePlaybackTrack(falling_)}});
        const auto output = renderFrames(mixer, 200);
        for (Index i = 0; i < 200; ++i) {
            VERIFY_NEAR(output[i],
                        rising_[1000 + i] * (1 - computeFadeInGain(i)) + falling_[1000 + i] * computeFadeInGain(i),
                        1e-6);
        }
    }

    void loopFadesAtBothEnds() {
        Mixer mixer = makePlayingMixer({16000, {makePlaybackTrack(rising_)}});
        mixer.setRange(TimeRange{0.1, 0.2});
        mixer.setLooping(true);
        const auto output = renderFrames(mixer, 5000);
        QCOMPARE(output.size(), 5000U);
        for (Index i = 0; i < 5000; ++i) {
            const Index step = i % 1600;
            VERIFY_NEAR(output[i], rising_[1600 + step] * computeFadeInGain(step) * computeFadeInGain(1600 - step),
                        1e-6);
        }
    }

    void seeksThenRewindsAtEnd() {
        Mixer mixer = makePlayingMixer({16000, {makePlaybackTrack(rising_)}});
        renderFrames(mixer, 500);
        mixer.seek(0.2);
        const auto output = renderFrames(mixer, 5000);
        QCOMPARE(output.size(), 80U + 800U);
        QCOMPARE(output[80 + 100], rising_[3300]);
        QVERIFY(!mixer.isPlaying());
        QCOMPARE(mixer.positionSeconds(), 0.0);
    }

    void tracksAboveFullScaleAreAttenuatedEqually() {
        Signal overRange = Signal::Constant(400, 8192);
        Mixer mixer =
            makePlayingMixer({16000, {makePlaybackTrack(overRange), makePlaybackTrack(Signal::Constant(400, 32768))}});
        QCOMPARE(renderFrames(mixer, 400)[200], 0.25F);

        overRange[200] = NAN;
        overRange[201] = INFINITY;
        mixer = makePlayingMixer({16000, {makePlaybackTrack(overRange)}});
        QVERIFY(std::ranges::all_of(renderFrames(mixer, 400), [](float x) { return std::abs(x) <= 1; }));
    }

    void channelsAreUpmixedOrDownmixed() {
        const auto fourChannels =
            std::make_shared<Matrix>(Eigen::RowVector4f(0.5, 0.25, 0.25, -0.75).replicate(400, 1));
        Mixer mixer = makePlayingMixer(
            {16000,
             {makePlaybackTrack(fourChannels, *fourChannels), makePlaybackTrack(Signal::Constant(400, 0.125F))}});
        QCOMPARE(mixer.format(), (OutputFormat{16000, 2}));
        auto output = renderFrames(mixer, 100);
        QCOMPARE(std::pair(output[198], output[199]), std::pair(0.375F, -0.25F));
        mixer.selectTrack(1);
        output = renderFrames(mixer, 100);
        QCOMPARE(std::pair(output[198], output[199]), std::pair(0.125F, 0.125F));
    }

    void rateChangeAppliesAfterFadeOut() {
        Mixer mixer = makePlayingMixer({16000, {makePlaybackTrack(rising_)}});
        renderFrames(mixer, 720);
        mixer.setTrackSet({8000, {makePlaybackTrack(falling_)}});
        QCOMPARE(renderFrames(mixer, 1000).size(), 80U);
        QCOMPARE(mixer.format().rateHz, 8000);
        QCOMPARE(renderFrames(mixer, 1000)[100], falling_[400 + 100]);
    }

    void tracksAreSharedAndNeverFreedWhileRendering() {
        auto owner = std::make_shared<const Signal>(rising_);
        const std::weak_ptr weakOwner = owner;
        QCOMPARE(makePlaybackTrack(owner, *owner).samples.get(), owner->data());
        Mixer mixer = makePlayingMixer({16000, {makePlaybackTrack(owner, *owner)}});
        owner.reset();
        renderFrames(mixer, 500);
        mixer.setTrackSet({16000, {makePlaybackTrack(falling_)}});
        renderFrames(mixer, 500);
        QVERIFY(!weakOwner.expired());
        mixer.selectTrack(0);
        QVERIFY(weakOwner.expired());
    }

    void randomCommandsCauseNoDiscontinuity() {
        Random random(1);
        const auto makeRandomTrackSet = [&] {
            const Index length = random.nextInt(2) == 0 ? 3000 : 100 + random.nextInt(3000);
            return TrackSet{16000,
                            {makePlaybackTrack(Signal::Constant(length, static_cast<float>(random.nextUniform(0, 3)))),
                             makePlaybackTrack(Signal::Constant(length, -1))},
                            random.nextInt(2) == 0 ? SwitchMode::Crossfade : SwitchMode::ThroughSilence};
        };
        const std::vector<std::function<void(Mixer&)>> commands = {
            [&](Mixer& m) { m.setTrackSet(makeRandomTrackSet()); },
            [&](Mixer& m) { m.selectTrack(static_cast<int>(random.nextInt(3))); },
            [&](Mixer& m) { m.seek(random.nextUniform(-0.1, 0.3)); },
            [&](Mixer& m) { m.setRange(TimeRange{random.nextUniform(-0.1, 0.1), random.nextUniform(0, 0.3)}); },
            [&](Mixer& m) { m.setLooping(random.nextInt(2) == 0); },
            &Mixer::play,
            &Mixer::play,
            &Mixer::pause};
        Mixer mixer = makePlayingMixer(makeRandomTrackSet());
        float previousSample = 0;
        double energy = 0;
        for (int step = 0; step < 20000; ++step) {
            commands[random.nextInt(std::ssize(commands))](mixer);
            for (const float sample : renderFrames(mixer, random.nextInt(150))) {
                // A crossfade between full-scale opposites during a fade moves by at most 3 pi / 160 per sample.
                VERIFY_NEAR(sample, previousSample, 0.059);
                previousSample = sample;
                energy += sample * sample;
            }
        }
        QVERIFY(energy > 1e4);
    }
};

SUNDER_REGISTER_TEST(MixerTest)
#include "mixer_test.moc"
