#pragma once

#include "core/features/lessons/lesson.h"
#include "core/features/lessons/toy_problems.h"
#include "core/features/playback/track_set.h"
#include "core/pipeline/pipeline.h"
#include "widgets/plots/category_plot.h"
#include "widgets/plots/cone_plot.h"
#include "widgets/plots/curve_plot.h"
#include "widgets/plots/matrix_view.h"

#include <QCoreApplication>

#include <variant>

namespace sunder {

/// The data that a lesson panel shows for one set of option values. It is built on a worker thread and holds no widget.
struct Scene {
    /// Updates the option values for a click at a point in plot coordinates.
    using ClickHandler = std::function<void(PanelValues&, QPointF)>;

    struct Heatmap {
        QString title;
        HeatmapData data;
        ClickHandler onClick;
        MatrixView::PickMode picking = MatrixView::PickMode::None;
        QPoint picked{-1, -1}; ///< column and row
    };

    struct Curves {
        QString title;
        PlotAxis x, y;
        std::vector<Curve> curves;
        std::vector<PlotGuide> guides;
        ClickHandler onClick;
    };

    struct Bars {
        QString title;
        PlotAxis y;
        QStringList names;
        std::vector<CategoryValue> values;
    };

    struct Cones {
        QString title;
        std::vector<Cone> cones;
        std::function<void(PanelValues&, const Matrix&)> onMove; ///< if empty, the bases cannot be dragged
    };

    struct Update {
        ToyUpdate toy;
        int term = 1;
    };

    struct Readout {
        QString label;
        double value = 0; ///< NaN if unavailable
        QString unit;
        int decimals = 1;
    };

    struct Sound {
        QString label;
        PlaybackTrack track;
    };

    struct BlindTest {
        Sound a, b;
        int rateHz = 0;
    };

    using Item = std::variant<Heatmap, Curves, Bars, Cones, Update, BlindTest>;

    struct Action {
        QString label;
        std::function<void(PanelValues&)> apply;
    };

    std::vector<Item> items;
    int columns = 2; ///< a last item that is alone in its row spans the row
    std::vector<Readout> readouts;
    std::vector<Sound> sounds;
    int rateHz = 0;
    std::vector<Action> actions;
    QString warning;

    Q_DECLARE_TR_FUNCTIONS(Scene)
};

/// The arguments of a scene factory.
struct SceneInput {
    Pipeline& pipeline;
    PanelConfig config;
    Request request; ///< the lesson's audio, with the panel's settings
    TaskContext taskContext;

    [[nodiscard]] double getNumber(std::string_view key) const { return config.values.find(key)->second; }
    [[nodiscard]] int getInteger(std::string_view key) const { return static_cast<int>(getNumber(key)); }

    /// Returns the name of the selected choice of the option `key`.
    [[nodiscard]] std::string_view getChoiceName(std::string_view key) const {
        return config.kind->getOption(key).parameter.choices[getInteger(key)].name;
    }
};

// One factory for each of getPanelKinds(). They throw Error, and the cancellation exception.

Scene makeSpectrogramScene(const SceneInput& input);
Scene makeFactorizationScene(const SceneInput& input);
Scene makeUpdatesScene(const SceneInput& input);
Scene makeConeScene(const SceneInput& input);
Scene makeTwoConesScene(const SceneInput& input);
Scene makeSeparationScene(const SceneInput& input);
Scene makeCrossScene(const SceneInput& input);
Scene makeWeightScene(const SceneInput& input);
Scene makeMethodsScene(const SceneInput& input);
Scene makeScoresScene(const SceneInput& input);
Scene makeTuningScene(const SceneInput& input);
Scene makeAbxScene(const SceneInput& input);
Scene makeUniversalScene(const SceneInput& input);

} // namespace sunder
