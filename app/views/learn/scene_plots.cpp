#include "app/views/learn/scene_plots.h"

#include "app/views/common/quick_abx.h"
#include "app/views/learn/update_board.h"

#include <QGridLayout>

#include <algorithm>
#include <ranges>

namespace sunder {
namespace {

bool hasTimeAxis(const HeatmapData& heatmap) {
    return heatmap.columns.unit == "s";
}

void updateScenePlot(QWidget* widget, const Scene::Heatmap& item) {
    auto& view = *static_cast<MatrixView*>(widget);
    view.setTitle(item.title);
    view.setHeatmap(item.data);
    view.setPickMode(item.picking);
    view.setPicked(item.picked.y(), item.picked.x());
}

void updateScenePlot(QWidget* widget, const Scene::Curves& item) {
    auto& plot = *static_cast<CurvePlot*>(widget);
    plot.setTitle(item.title);
    plot.setAxes(item.x, item.y);
    plot.setCurves(item.curves);
    plot.setGuides(item.guides);
}

void updateScenePlot(QWidget* widget, const Scene::Bars& item) {
    auto& plot = *static_cast<CategoryPlot*>(widget);
    plot.setTitle(item.title);
    plot.setAxes({}, item.y);
    plot.setData(item.names, {{.values = item.values}});
}

void updateScenePlot(QWidget* widget, const Scene::Cones& item) {
    static_cast<ConePlot*>(widget)->setCones(item.cones, item.onMove != nullptr);
}

void updateScenePlot(QWidget* widget, const Scene::Update& item) {
    static_cast<UpdateBoard*>(widget)->setUpdate(item.toy, item.term);
}

void updateScenePlot(QWidget* widget, const Scene::BlindTest& item) {
    constexpr int trials = 10;
    static_cast<QuickAbx*>(widget)->start({item.a.label, item.a.track}, {item.b.label, item.b.track}, item.rateHz,
                                          trials);
}

} // namespace

ScenePlots::ScenePlots(QWidget* parent) : QWidget(parent) {
    (new QGridLayout(this))->setContentsMargins({});
}

QWidget* ScenePlots::makePlot(const Scene::Heatmap& item, std::size_t index) {
    auto* view = new MatrixView(item.title);
    connect(view, &MatrixView::clicked, this, [this, index](double x, double y) {
        if (const Scene::ClickHandler click = std::get<Scene::Heatmap>(scene_->items[index]).onClick) {
            Q_EMIT edited([=](PanelValues& values) { click(values, {x, y}); });
        }
    });
    return view;
}

QWidget* ScenePlots::makePlot(const Scene::Curves& item, std::size_t index) {
    auto* plot = new CurvePlot(item.title);
    connect(plot, &CurvePlot::picked, this, [this, index](int curve, int point) {
        if (const auto& currentItem = std::get<Scene::Curves>(scene_->items[index]); currentItem.onClick) {
            Q_EMIT edited([click = currentItem.onClick, position = currentItem.curves[curve].points[point]](
                              PanelValues& values) { click(values, position); });
        }
    });
    return plot;
}

QWidget* ScenePlots::makePlot(const Scene::Cones& item, std::size_t index) {
    auto* plot = new ConePlot(item.title);
    connect(plot, &ConePlot::basesMoved, this, [this, index](const Matrix& bases) {
        Q_EMIT edited([move = std::get<Scene::Cones>(scene_->items[index]).onMove, bases](PanelValues& values) {
            move(values, bases);
        });
    });
    return plot;
}

QWidget* ScenePlots::makePlot(const Scene::Bars& item, std::size_t /*index*/) {
    return new CategoryPlot(item.title);
}

QWidget* ScenePlots::makePlot(const Scene::Update& /*item*/, std::size_t /*index*/) {
    return new UpdateBoard;
}

QWidget* ScenePlots::makePlot(const Scene::BlindTest& /*item*/, std::size_t /*index*/) {
    return new QuickAbx;
}

bool ScenePlots::isIdle() const {
    return Plot::areAllDrawn(*this) && std::ranges::all_of(findChildren<QuickAbx*>(), &QuickAbx::isSettled);
}

void ScenePlots::recreatePlots() {
    qDeleteAll(std::exchange(plots_, {}));
    auto& grid = *static_cast<QGridLayout*>(layout());
    std::vector<MatrixView*> timeViews;
    for (const Scene::Item& item : scene_->items) {
        const auto [row, column] = std::div(static_cast<int>(plots_.size()), scene_->columns);
        const bool isLast = plots_.size() + 1 == scene_->items.size();
        QWidget* plot = std::visit([this](const auto& typedItem) { return makePlot(typedItem, plots_.size()); }, item);
        plot->setObjectName(QString("learn.plot%1").arg(plots_.size()));
        grid.addWidget(plot, row, column, 1, isLast ? scene_->columns - column : 1);
        grid.setRowStretch(row, std::holds_alternative<Scene::Update>(item) ? 7 : 3);
        plot->show();
        plots_.push_back(plot);
        if (const auto* heatmap = std::get_if<Scene::Heatmap>(&item); heatmap && hasTimeAxis(heatmap->data)) {
            timeViews.push_back(static_cast<MatrixView*>(plot));
        }
    }
    MatrixView::link(timeViews);
}

void ScenePlots::setScene(std::shared_ptr<const Scene> scene) {
    const bool sameKinds =
        std::ranges::equal(scene->items, scene_->items, {}, &Scene::Item::index, &Scene::Item::index);
    scene_ = std::move(scene);
    if (!sameKinds) {
        recreatePlots();
    }
    for (const auto& [plot, item] : std::views::zip(plots_, scene_->items)) {
        std::visit([widget = plot](const auto& typedItem) { updateScenePlot(widget, typedItem); }, item);
    }
}

void ScenePlots::setPlayhead(std::optional<double> seconds) {
    for (MatrixView* view : findChildren<MatrixView*>()) {
        view->setPlayhead(hasTimeAxis(view->heatmap()) ? seconds : std::nullopt);
    }
}

} // namespace sunder
