/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps the names of files up to date, as they are opened, linked, renamed and removed. */
#ifndef PROVCAP_NAMES_H
#define PROVCAP_NAMES_H

#include "describe.h"

void provcap_name_files(const struct provcap_resolved *event);

#endif
