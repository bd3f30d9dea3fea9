/* SPDX-License-Identifier: GPL-2.0 */
/* Declares how sockets are described as objects, and added to events. */
#ifndef PROVCAP_SOCKET_H
#define PROVCAP_SOCKET_H

#include "object.h"

struct sk_buff;
struct sock;

bool provcap_object_of_sock(struct provcap_object *object, struct sock *sk,
			    enum provcap_direction direction);
void provcap_object_of_unix(struct provcap_object *object, struct sock *sk,
			    struct sock *peer, const struct sock *receiver);
void provcap_object_of_datagram(struct provcap_object *object,
				const struct sock *sk,
				const struct sk_buff *skb,
				enum provcap_direction direction);
void provcap_object_describe_sock(struct provcap_object *object,
				  struct sock *sk);

void provcap_event_add_socket(struct provcap_event *event,
			      const struct provcap_object *object);

#endif
