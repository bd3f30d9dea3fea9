// SPDX-License-Identifier: GPL-2.0
/*
 * Records bind, listen and connect for vsock, by which virtual machines and their
 * host talk. Its accept, send and receive use the same sites as TCP's.
 */
#include <net/sock.h>
#include <net/af_vsock.h>

#include "network.h"

/* clang-format off */
PROVCAP_BIND_HOOKS(vsock_bind)
PROVCAP_LISTEN_HOOKS(vsock_listen)
/* clang-format on */

/*
 * A connect calls this with the socket locked, and with no @listener. The socket
 * may have no port yet, so it is described later.
 */
PROVCAP_FUNCTION_HOOK(vsock_assign_transport, (struct vsock_sock *, vsock),
		      (struct vsock_sock *, listener))
{
	struct sock *sk = sk_vsock(vsock);

	if (!listener && sk->sk_type != SOCK_DGRAM && provcap_is_user_sock(sk))
		provcap_connect_begin(sk);
}

/* A transport calls this from its worker, with the socket locked. */
PROVCAP_FUNCTION_HOOK(vsock_insert_connected, (struct vsock_sock *, vsock))
{
	struct sock *sk = sk_vsock(vsock);
	struct provcap_object *pending = provcap_connect_pending(sk);

	if (pending && provcap_object_of_sock(pending, sk, PROVCAP_OUT))
		provcap_connect_succeed(sk);
}

/* No site is common to all the ways in which a connect can fail. */
PROVCAP_FUNCTION_HOOK(vsock_sk_destruct, (struct sock *, sk))
{
	provcap_connect_end(sk);
}

#define IN_VSOCK PROVCAP_IN_MODULE(CONFIG_VSOCKETS, "vsock")

const struct provcap_site provcap_vsock_sites[] = {
	{ PROVCAP_FUNCTION(vsock_sk_destruct), .any_cgroup = true, IN_VSOCK },
	{ PROVCAP_FUNCTION(vsock_insert_connected), .any_cgroup = true,
	  IN_VSOCK },
	{ PROVCAP_FUNCTION(vsock_assign_transport),
	  PROVCAP_FOR(EVENT(SOCKET_CONNECT)), IN_VSOCK },
	{ PROVCAP_RETURN(vsock_bind), PROVCAP_FOR(EVENT(SOCKET_BIND)),
	  IN_VSOCK },
	{ PROVCAP_RETURN(vsock_listen), PROVCAP_FOR(EVENT(SOCKET_LISTEN)),
	  IN_VSOCK },
	{},
};
