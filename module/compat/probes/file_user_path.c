// SPDX-License-Identifier: GPL-2.0
/*
 * Detects file_user_path(), which came in Linux 6.7. Since then, f_path of an
 * overlay's backing file is the path in the layer.
 */
#include <linux/fs.h>

void *probe = file_user_path;
