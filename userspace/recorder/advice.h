/* SPDX-License-Identifier: GPL-2.0 */
/* Declares the advice that the recorder gives after records were lost. */
#ifndef PROVCAP_ADVICE_H
#define PROVCAP_ADVICE_H

#include "recorder.h"

char *provcap_recorder_advice(const struct provcap_recorder *recorder);

#endif
