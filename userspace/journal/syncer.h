/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares the syncer, which syncs the journal in a thread of its own so that a
 * slow disk does not keep the recorder from reading the ring. The key state is
 * stored only after the batches that were sealed with earlier keys are on disk,
 * so that no crash leaves it ahead of the journal.
 */
#ifndef PROVCAP_SYNCER_H
#define PROVCAP_SYNCER_H

#include "key.h"

struct provcap_syncer;

struct provcap_syncer *provcap_syncer_new(void);
void provcap_syncer_free(struct provcap_syncer *syncer);

/* Both return the error number of any sync that has failed, or zero. */
int provcap_syncer_offer(struct provcap_syncer *syncer, int fd, int key_fd,
			 const struct provcap_key *key);
int provcap_syncer_wait(struct provcap_syncer *syncer);

#endif
