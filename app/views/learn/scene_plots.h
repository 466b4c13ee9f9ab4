#pragma once

#include "app/views/learn/scene.h"

namespace sunder {

/// Lays out a scene's plots in a grid. If the next scene has the same item types, the widgets are reused, which
/// preserves their zoom and focus.
class ScenePlots : public QWidget {
    Q_OBJECT

public:
    using Edit = std::function<void(PanelValues&)>;

    explicit ScenePlots(QWidget* parent = nullptr);

    void setScene(std::shared_ptr<const Scene> scene);
    [[nodiscard]] bool isIdle() const;
    void setPlayhead(std::optional<double> seconds);

Q_SIGNALS:
    /// Emitted when a click or a drag requests a change of the option values.
    void edited(const sunder::ScenePlots::Edit& edit);

private:
    QWidget* makePlot(const Scene::Heatmap& item, std::size_t index);
    QWidget* makePlot(const Scene::Curves& item, std::size_t index);
    QWidget* makePlot(const Scene::Cones& item, std::size_t index);
    static QWidget* makePlot(const Scene::Bars& item, std::size_t index);
    static QWidget* makePlot(const Scene::Update& item, std::size_t index);
    static QWidget* makePlot(const Scene::BlindTest& item, std::size_t index);
    void recreatePlots();

    std::shared_ptr<const Scene> scene_ = std::make_shared<const Scene>();
    std::vector<QWidget*> plots_;
};

} // namespace sunder
