#pragma once

#include "core/features/experiment/results.h"

#include <QTableWidget>

namespace sunder {

/// The lag and the failures of each external system. It is hidden while the experiment has none.
class SystemTable : public QTableWidget {
    Q_OBJECT

public:
    SystemTable();

    void showSystems(const ExperimentResults& results);
};

} // namespace sunder
