#pragma once

#include <qcustomplot.h>

namespace pinscope::gui {

/// Ticks for an axis in nanoseconds, labelled in the unit that suits each.
QSharedPointer<QCPAxisTicker> linear_time_ticker();
QSharedPointer<QCPAxisTicker> log_time_ticker();
QSharedPointer<QCPAxisTicker> linear_number_ticker();
QSharedPointer<QCPAxisTicker> log_number_ticker();
QSharedPointer<QCPAxisTicker> linear_bytes_ticker();
QSharedPointer<QCPAxisTicker> log_bytes_ticker();

/// A legend in a column to the right.
void put_legend_beside(QCustomPlot& plot);

}  // namespace pinscope::gui
