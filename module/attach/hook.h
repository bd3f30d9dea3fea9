/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The macros that define a hook and check its prototype against the kernel's.
 *
 * As with SYSCALL_DEFINE() and BPF_CALL(), a macro takes the name of the site and
 * then a (type, name) pair for each of its parameters, and the body follows:
 *
 *	PROVCAP_LSM_HOOK(file_permission, (struct file *, file), (int, mask))
 *	{
 *		...
 *	}
 *
 * This defines on_file_permission(), and a thunk that fetches each argument from
 * the saved registers and calls the hook directly. No function pointer is ever
 * cast, so the indirect calls also satisfy control flow integrity (kCFI).
 *
 * The parameters must be exactly those that the kernel declares, or the build
 * fails. So include the header that declares the site. If no installed header
 * does, add the site to compat/private_sites.h.
 *
 * A hook runs with preemption off, under whatever locks its site holds. It must
 * never sleep, fault or allocate.
 */
#ifndef PROVCAP_HOOK_H
#define PROVCAP_HOOK_H

#include <linux/kernel.h>
#include <linux/lsm_hooks.h>
#include <linux/security.h>
#include <linux/tracepoint.h>

#include "arch/arch.h"
#include "compat/compat.h"
#include "compat/private_sites.h"
#include "compat/site_prototypes.h"
#include "site.h"

/* clang-format off */

/* The halves of a pair: "HOOK_TYPE pair" gives its type. */
#define HOOK_TYPE(type, name) type
#define HOOK_NAME(type, name) name

/* HOOK_MAP(m, pair, ...) gives m(0, type, name), m(1, type, name) and so on. */
#define HOOK_MAP1(m, i, p)      m(i, HOOK_TYPE p, HOOK_NAME p)
#define HOOK_MAP2(m, i, p, ...) HOOK_MAP1(m, i, p), HOOK_MAP1(m, i + 1, __VA_ARGS__)
#define HOOK_MAP3(m, i, p, ...) HOOK_MAP1(m, i, p), HOOK_MAP2(m, i + 1, __VA_ARGS__)
#define HOOK_MAP4(m, i, p, ...) HOOK_MAP1(m, i, p), HOOK_MAP3(m, i + 1, __VA_ARGS__)
#define HOOK_MAP5(m, i, p, ...) HOOK_MAP1(m, i, p), HOOK_MAP4(m, i + 1, __VA_ARGS__)
#define HOOK_MAP6(m, i, p, ...) HOOK_MAP1(m, i, p), HOOK_MAP5(m, i + 1, __VA_ARGS__)
#define HOOK_MAP7(m, i, p, ...) HOOK_MAP1(m, i, p), HOOK_MAP6(m, i + 1, __VA_ARGS__)
#define HOOK_MAP8(m, i, p, ...) HOOK_MAP1(m, i, p), HOOK_MAP7(m, i + 1, __VA_ARGS__)
#define HOOK_MAP(m, ...)                                                       \
	CONCATENATE(HOOK_MAP, COUNT_ARGS(__VA_ARGS__))(m, 0, __VA_ARGS__)

/*
 * Converts a register to the type of its argument. The bits above a narrow
 * argument are undefined, and would otherwise make a false bool true.
 */
#define HOOK_CAST(type, word)                                                  \
	((__force type)((word) & ~0UL >> (BITS_PER_LONG - 8 * sizeof(type))))

/* A call of this is optimized away unless a hook uses the result. */
unsigned long provcap_stack_argument(void) __attribute_const__
	__compiletime_error("a hook cannot use an argument that is on the stack");

#define HOOK_ARGUMENT(i, type, word)                                           \
	HOOK_CAST(type, (i) < PROVCAP_ARCH_REGISTER_ARGUMENTS ?                \
			(word) : provcap_stack_argument())

/* What HOOK_MAP() can make of each parameter. */
#define HOOK_DECLARE(i, t, n)     t n
#define HOOK_PASS(i, t, n)        n
#define HOOK_ZERO(i, t, n)        (t)0
#define HOOK_FROM_FTRACE(i, t, n) HOOK_ARGUMENT(i, t, ftrace_regs_get_argument(fregs, i))
#define HOOK_FROM_REGS(i, t, n)   HOOK_ARGUMENT(i, t, regs_get_kernel_argument(regs, i))
#define HOOK_FROM_SAVED(i, t, n)  HOOK_ARGUMENT(i, t, saved[i])
#define HOOK_SHAPE(i, t, n)       { __stringify(t), sizeof(t), HOOK_IS_POINTER(t) }

#define HOOK_IS_POINTER(type) (__builtin_classify_type((type)0) == __builtin_classify_type(NULL))

/* Describes types for prototypes.c, which compares them with the running kernel's. */
#define HOOK_DESCRIBE(name, ...)                                               \
	static const struct provcap_shape name[] = { HOOK_MAP(HOOK_SHAPE, __VA_ARGS__) }

#define HOOK_PARAMETERS(...) HOOK_MAP(HOOK_DECLARE, __VA_ARGS__)

/* Checks the parameters of @function, and names its return type @result. */
#define HOOK_CHECK(function, result, ...)                                      \
	typedef typeof(function(HOOK_MAP(HOOK_ZERO, __VA_ARGS__))) result;     \
	static_assert(__same_type(function,                                    \
				  result(HOOK_PARAMETERS(__VA_ARGS__))),       \
		      "the hook's parameters are not those of " #function "()")

/*
 * An LSM hook, named as in <linux/lsm_hook_defs.h>. One engine attaches to the
 * hook and the other to the security_*() function that calls it, so both of those
 * must have this prototype. The second engine tests the result as an int.
 */
#define PROVCAP_LSM_HOOK(site, ...)                                            \
	static_assert(__same_type(security_##site,                             \
				  *((union security_list_options *)0)->site),  \
		      "the LSM hook " #site " differs from its caller");       \
	PROVCAP_SECURITY_HOOK(site, __VA_ARGS__)

/* The same for a site that also has a refusal hook, and so is always attached to the caller. */
#define PROVCAP_SECURITY_HOOK(site, ...)                                       \
	HOOK_CHECK(security_##site, result_of_##site, __VA_ARGS__);            \
	static_assert(__same_type(result_of_##site, int) ||                    \
		      __same_type(result_of_##site, void));                    \
	static inline void on_##site(HOOK_PARAMETERS(__VA_ARGS__));            \
	static void lsm_thunk_##site(struct ftrace_regs *fregs)                \
	{                                                                      \
		on_##site(HOOK_MAP(HOOK_FROM_FTRACE, __VA_ARGS__));            \
	}                                                                      \
	static void saved_thunk_##site(const unsigned long *saved)             \
	{                                                                      \
		on_##site(HOOK_MAP(HOOK_FROM_SAVED, __VA_ARGS__));             \
	}                                                                      \
	static inline void on_##site(HOOK_PARAMETERS(__VA_ARGS__))

/* A second hook for an LSM site, which gets the @error of a refusal before the arguments. */
#define PROVCAP_REFUSAL_HOOK(site, error, ...)                                 \
	HOOK_CHECK(security_##site, refusal_of_##site, __VA_ARGS__);           \
	static void on_refused_##site(int error, HOOK_PARAMETERS(__VA_ARGS__));\
	static void refusal_thunk_##site(const unsigned long *saved, int error)\
	{                                                                      \
		on_refused_##site(error, HOOK_MAP(HOOK_FROM_SAVED, __VA_ARGS__)); \
	}                                                                      \
	static void on_refused_##site(int error, HOOK_PARAMETERS(__VA_ARGS__))

/* A hook on the entry of the kernel function @site. */
#define PROVCAP_FUNCTION_HOOK(site, ...)                                       \
	HOOK_CHECK(site, result_of_##site, __VA_ARGS__);                       \
	HOOK_DESCRIBE(parameters_of_##site, __VA_ARGS__);                      \
	static __always_inline void on_##site(HOOK_PARAMETERS(__VA_ARGS__));   \
	static void function_thunk_##site(struct ftrace_regs *fregs)           \
	{                                                                      \
		on_##site(HOOK_MAP(HOOK_FROM_FTRACE, __VA_ARGS__));            \
	}                                                                      \
	static __always_inline void on_##site(HOOK_PARAMETERS(__VA_ARGS__))

/*
 * A hook on a tracepoint, with the parameters of its TP_PROTO(). Since Linux 7.0 a
 * tracepoint leaves preemption on.
 */
#define PROVCAP_TRACEPOINT_HOOK(site, ...)                                     \
	static void on_##site(HOOK_PARAMETERS(__VA_ARGS__));                   \
	static void probe_##site(void *row, HOOK_PARAMETERS(__VA_ARGS__))      \
	{                                                                      \
		preempt_disable_notrace();                                     \
		if (provcap_site_runs(row))                                    \
			on_##site(HOOK_MAP(HOOK_PASS, __VA_ARGS__));           \
		preempt_enable_notrace();                                      \
	}                                                                      \
	static int set_probe_##site(struct tracepoint *tracepoint,             \
				    const struct provcap_site *row, bool on)   \
	{                                                                      \
		check_trace_callback_type_##site(probe_##site);                \
		return (on ? tracepoint_probe_register :                       \
			     tracepoint_probe_unregister)(                     \
			tracepoint, probe_##site, (void *)row);                \
	}                                                                      \
	static void on_##site(HOOK_PARAMETERS(__VA_ARGS__))

/*
 * A return site has two hooks, since a function's arguments are gone by the time
 * that it returns. The entry hook gets a pointer to uninitialized state for this
 * one call, and then the arguments. It saves what will be needed, and returns
 * true if the return hook is to run.
 */
#define PROVCAP_ENTRY_HOOK(site, state, ...)                                   \
	HOOK_CHECK(site, result_of_##site, __VA_ARGS__);                       \
	HOOK_DESCRIBE(parameters_of_##site, __VA_ARGS__);                      \
	typedef HOOK_TYPE state state_of_##site;                               \
	static __always_inline bool                                            \
	enter_##site(HOOK_PARAMETERS(state, __VA_ARGS__));                     \
	static bool entry_thunk_##site(void *data, struct pt_regs *regs)       \
	{                                                                      \
		return enter_##site(data,                                      \
				    HOOK_MAP(HOOK_FROM_REGS, __VA_ARGS__));    \
	}                                                                      \
	static __always_inline bool                                            \
	enter_##site(HOOK_PARAMETERS(state, __VA_ARGS__))

/* The return hook gets that state and the result, whether or not it is an error. */
#define PROVCAP_RETURN_HOOK(site, state, result)                               \
	static_assert(__same_type(HOOK_TYPE state, state_of_##site),           \
		      "the hooks of " #site "() differ in their state");       \
	static_assert(__same_type(HOOK_TYPE result, result_of_##site),         \
		      "the hook's result is not that of " #site "()");         \
	HOOK_DESCRIBE(result_shape_of_##site, result);                         \
	static void leave_##site(HOOK_PARAMETERS(state, result));              \
	static void return_thunk_##site(void *data, struct pt_regs *regs)      \
	{                                                                      \
		leave_##site(data, HOOK_CAST(HOOK_TYPE result,                 \
					     regs_return_value(regs)));        \
	}                                                                      \
	static void leave_##site(HOOK_PARAMETERS(state, result))

/* clang-format on */

#endif
