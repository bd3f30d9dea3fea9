/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares access to a journal's two key files: the verifier's key, and the key
 * state in the journal's folder.
 */
#ifndef PROVCAP_KEYFILE_H
#define PROVCAP_KEYFILE_H

#include "key.h"

bool provcap_keygen(const char *folder, const char *path, GError **error);
bool provcap_keyfile_read(const char *path, struct provcap_key *key,
			  GError **error);

int provcap_key_state_open(const char *folder, int access,
			   struct provcap_key *key, GError **error);
int provcap_key_state_create(const char *folder, const struct provcap_key *key);
bool provcap_key_state_store(int fd, const struct provcap_key *key);
bool provcap_key_state_is_in(int fd, const char *folder);
void provcap_key_state_close(int fd);

#endif
