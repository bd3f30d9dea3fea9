// SPDX-License-Identifier: GPL-2.0
/* Since Linux 6.7, f_path of an overlay's backing file is the layer's path. */
#include <linux/fs.h>

void *probe = file_user_path;
