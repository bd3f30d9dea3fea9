/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Attaches one site by the method that suits its kind, for attach.c.
 *
 * The caller holds attachment_lock, or is loading or unloading the module.
 */
#ifndef PROVCAP_ENGINE_H
#define PROVCAP_ENGINE_H

#include "method.h"

int provcap_engine_start(void);
void provcap_engine_stop(void);
bool provcap_engine_self_test(void);

int provcap_engine_attach(struct provcap_attachment *attachment);
void provcap_engine_detach(struct provcap_attachment *attachment);

#endif
