# SPDX-License-Identifier: GPL-2.0
# Draws what compare.py measured on 6.1, where every recorder runs.
set terminal svg size 760,340 font "sans,12" background "white"
set style data histogram
set style fill solid noborder
set border 3
set tics nomirror scale 0
set logscale y
set yrange [1:1000]
set format y "%g%%"
set grid ytics
set key top left reverse Left
set title "Instructions added to the whole guest, Linux 6.1 (log scale)"
plot for [n=2:4] "build/compare-6.1.txt" using n:xtic(1) title word("- network files processes", n), \
	for [n=2:4] "" using ($0 + (n - 3) * 0.2):(column(n) * 1.2):(sprintf(column(n) < 10 ? "%.1f" : "%.0f", column(n))) \
	with labels font ",10" notitle
