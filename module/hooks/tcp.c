// SPDX-License-Identifier: GPL-2.0
/* Records outgoing TCP connections, at the moment that they are established or fail. */
#include <linux/siphash.h>
#include <net/tcp.h>
#include <trace/events/sock.h>

#include "flow/flow.h"
#include "network.h"

/*
 * NAT changes addresses and ports, but not sequence numbers. The key is public, so that
 * all hosts agree. The hash only keeps the numbers from those who can read a journal, and
 * could otherwise forge packets.
 */
static u64 hash_handshake(u32 client_isn, u32 server_isn)
{
	static const siphash_key_t key;

	return siphash_2u32(client_isn, server_isn, &key);
}

/* Without NAT, both ends of a loopback connection have the same node already. */
static bool needs_handshake(const struct provcap_object *connection)
{
	return connection->remote || compat_nat_is_loaded();
}

/* @sk is being accepted, so nothing has been read from it or written to it. */
u64 provcap_accepted_handshake(const struct sock *sk,
			       const struct provcap_object *connection)
{
	if (!needs_handshake(connection) || !provcap_sock_is_tcp(sk) ||
	    sk->sk_protocol != IPPROTO_TCP)
		return 0;
	return hash_handshake(tcp_sk(sk)->copied_seq - 1,
			      tcp_sk(sk)->write_seq - 1);
}

/*
 * With no error, the process has closed the socket. If the SYN has had to be sent again
 * by then, that is taken for a timeout of the process's own.
 */
static int failure_of(const struct sock *sk)
{
	if (sk->sk_err)
		return -sk->sk_err;
	return tcp_sk(sk)->total_retrans ? -ETIMEDOUT : -ECANCELED;
}

/*
 * This runs in the connecting task, with the socket locked, after its port is
 * chosen and before the SYN is sent.
 *
 * A kernel socket counts only if it connects within connect(), as the one does
 * that carries the connection of an SMC socket.
 */
PROVCAP_FUNCTION_HOOK(tcp_connect, (struct sock *, sk))
{
	struct provcap_object socket, *pending;

	if (!provcap_in_user_task() ||
	    !(provcap_is_user_sock(sk) || provcap_in_syscall(connect)) ||
	    !provcap_object_of_sock(&socket, sk, PROVCAP_OUT))
		return;

	/*
	 * TCP Fast Open sends data with the SYN. The socket had no peer when
	 * the send hook ran, so the send is recorded here.
	 */
	if (tcp_sk(sk)->fastopen_req)
		provcap_flow(&socket, PROVCAP_OUT);

	pending = provcap_connect_begin(sk);
	if (!pending)
		return;
	*pending = socket;
	/* This holds our initial sequence number until the server's is known. */
	pending->socket.handshake = tcp_sk(sk)->write_seq;
}

/*
 * This runs with the socket locked, and usually in a softirq, so the current
 * task has nothing to do with the connection.
 */
PROVCAP_TRACEPOINT_HOOK(inet_sock_set_state, (const struct sock *, sk),
			(int, old_state), (int, new_state))
{
	struct provcap_object *pending;

	/* A simultaneous open passes through SYN_RECV. */
	if ((old_state != TCP_SYN_SENT && old_state != TCP_SYN_RECV) ||
	    new_state == TCP_SYN_SENT || new_state == TCP_SYN_RECV)
		return;
	pending = provcap_connect_pending(sk);
	if (!pending)
		return;
	if (new_state != TCP_ESTABLISHED) {
		provcap_connect_fail(sk, failure_of(sk));
		return;
	}
	pending->socket.handshake =
		needs_handshake(pending) ?
			hash_handshake(pending->socket.handshake,
				       tcp_sk(sk)->rcv_nxt - 1) :
			0;
	provcap_connect_succeed(sk);
}

const struct provcap_site provcap_tcp_sites[] = {
	{ PROVCAP_TRACEPOINT(inet_sock_set_state), .any_cgroup = true },
	{ PROVCAP_FUNCTION(tcp_connect),
	  PROVCAP_FOR(EVENT(SOCKET_CONNECT), EVENT(SOCKET_SEND),
		      EVENT(SOCKET_FAIL)) },
	{},
};
