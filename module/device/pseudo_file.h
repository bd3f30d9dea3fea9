/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares pseudo files, which have no path and whose methods are the module's
 * own. They can be made only while a recorder is attached.
 */
#ifndef PROVCAP_PSEUDO_FILE_H
#define PROVCAP_PSEUDO_FILE_H

#include <linux/fs.h>

int provcap_pseudo_files_enable(void);
void provcap_pseudo_files_disable(void);
struct file *provcap_pseudo_file_new(const struct file_operations *operations);

#endif
