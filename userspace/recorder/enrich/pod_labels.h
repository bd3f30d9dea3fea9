/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares how the labels of a pod are found. A runtime keeps them with the pod's sandbox,
 * and not with each container. They are chosen by whoever made the pod.
 */
#ifndef PROVCAP_POD_LABELS_H
#define PROVCAP_POD_LABELS_H

#include <jansson.h>

/* These return the text of a JSON object, which the caller frees, or NULL. */
char *provcap_pod_labels_text(const json_t *labels);
char *provcap_pod_labels_from_containerd(const char *socket,
					 const char *namespace,
					 const char *sandbox);

#endif
