// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "kernel/dispatcher.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <xdp/libxdp.h>
#include <xdp/prog_dispatcher.h>

#include "base/error.h"
#include "base/memory.h"
#include "kernel/identity.h"
#include "kernel/program.h"

_Static_assert(DISPATCHER_PROGRAMS_MAX >= MAX_DISPATCHER_ACTIONS, "a full dispatcher must fit");

struct dispatcher {
	uint32_t interface;
	enum xdp_attach_mode mode;
	int count; /* -1: it has none that can be read */
	struct dispatched programs[DISPATCHER_PROGRAMS_MAX];
	bool has_policy; /* one of ours is neither a stub nor orphaned */
};

static int print_for_debugging(enum libxdp_print_level level, const char *format, va_list arguments)
{
	(void)level;
	return getenv("BLOOMWALL_DEBUG") ? vfprintf(stderr, format, arguments) : 0;
}

static int refuse(const char *action, uint32_t interface, int problem, struct error *error)
{
	char name[IF_NAMESIZE] = "";

	if_indextoname(interface, name);
	return error_fail(
		error,
		"cannot %s the XDP dispatcher on %s: %s; BLOOMWALL_DEBUG=1 shows the details",
		action, name, problem == E2BIG ? "it is full" : libbpf_reason(problem));
}

static struct dispatcher dispatcher_read(uint32_t interface)
{
	struct dispatcher found = { .interface = interface };
	struct xdp_program *program = NULL;
	struct xdp_multiprog *programs;

	libbpf_capture();
	libxdp_set_print(print_for_debugging);
	programs = xdp_multiprog__get_from_ifindex((int)interface);
	if (!libxdp_get_error(programs)) {
		found.mode = xdp_multiprog__attach_mode(programs);
		while (found.count < DISPATCHER_PROGRAMS_MAX &&
		       (program = xdp_multiprog__next_prog(program, programs)))
			found.programs[found.count++] =
				(struct dispatched){ xdp_program__id(program),
						     xdp_program__chain_call_enabled(program,
										     XDP_PASS) };
		xdp_multiprog__close(programs);
	}
	found.count = found.count ?: -1;
	return found;
}

int dispatcher_programs(uint32_t interface, struct dispatched programs[DISPATCHER_PROGRAMS_MAX])
{
	const struct dispatcher found = dispatcher_read(interface);

	memcpy(programs, found.programs, sizeof(found.programs));
	return found.count;
}

/* The dispatcher of @interface, less all programs but this instance's and orphaned ones. */
static struct dispatcher dispatcher_read_own(const struct instance *instance, uint32_t interface)
{
	struct dispatcher found = dispatcher_read(interface);
	struct program_identity program;
	int own = 0;

	for (int i = 0; i < found.count; i++) {
		if (program_identify(instance, found.programs[i].id, &program) ||
		    !(program.ours || program.orphaned))
			continue;
		found.programs[own++] = found.programs[i];
		if (!program.orphaned && !strcmp(program.name, PROGRAM_POLICY_NAME))
			found.has_policy = true;
	}
	found.count = own;
	return found;
}

static int remove_programs(const struct dispatcher *from, struct error *error)
{
	for (int i = 0; i < from->count; i++) {
		struct xdp_program *program = xdp_program__from_id(from->programs[i].id);
		int code = (int)-libxdp_get_error(program);

		if (!code) {
			code = -xdp_program__detach(program, (int)from->interface, from->mode, 0);
			xdp_program__close(program);
		}
		if (code)
			return refuse("take a program out of", from->interface, code, error);
	}
	return 0;
}

static enum bw_hook hook_of(uint32_t interface)
{
	AUTO_CLOSE const int any = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	struct ifreq request = { 0 };

	if (!if_indextoname(interface, request.ifr_name) || ioctl(any, SIOCGIFHWADDR, &request))
		return BW_HOOK_MAIN;
	return link_type_is_ethernet(request.ifr_hwaddr.sa_family) ? BW_HOOK_MAIN :
								     BW_HOOK_MAIN_BARE;
}

/* Returns 0 or a negative errno. */
static int attach_program(const struct instance *instance, struct xdp_program *program,
			  const struct dispatcher *to)
{
	int error;

	/* These fail only for a program that is attached already. */
	xdp_program__set_run_prio(program, BW_DISPATCHER_PRIORITY);
	xdp_program__set_chain_call_enabled(program, XDP_PASS, true);
	xdp_program__set_xdp_frags_support(program, true);
	error = xdp_program__attach(program, (int)to->interface, to->mode, 0);
	if (error)
		return error;
	instance->state->dispatcher_program = xdp_program__id(program);
	/* It never uses the array. Bound to it, it shows as an orphan once the pins are gone. */
	return bpf_prog_bind_map(xdp_program__fd(program), instance->main_fd, NULL);
}

/* The new program goes in before those of @to come out. */
static int replace_programs(const struct instance *instance, const struct slots *slots,
			    const struct dispatcher *to, struct error *error)
{
	struct bpf_object *object =
		program_open_shared(instance, slots, hook_of(to->interface), to->interface, error);
	DECLARE_LIBXDP_OPTS(xdp_program_opts, options, .obj = object,
			    .prog_name = PROGRAM_POLICY_NAME);
	struct xdp_program *program;
	int code;

	if (!object)
		return -1;
	instance->state->dispatcher_netns = instance_own_netns();
	program = xdp_program__create(&options);
	code = program ? attach_program(instance, program, to) : -errno;
	xdp_program__close(program);
	bpf_object__close(object);
	return code ? refuse("join", to->interface, -code, error) : remove_programs(to, error);
}

int dispatcher_join(const struct instance *instance, uint32_t interface, bool native,
		    struct error *error)
{
	struct dispatcher own = dispatcher_read_own(instance, interface);
	AUTO_SLOTS struct slots slots = { 0 };

	own.mode = native ? XDP_MODE_NATIVE : XDP_MODE_SKB;
	if (dispatchers_check(instance, error) || slots_open(instance, &slots, error))
		return -1;
	return replace_programs(instance, &slots, &own, error);
}

int dispatcher_leave(const struct instance *instance, uint32_t interface, struct error *error)
{
	const struct dispatcher own = dispatcher_read_own(instance, interface);

	return remove_programs(&own, error);
}

int dispatchers_check(const struct instance *instance, struct error *error)
{
	const struct bw_state *state = instance->state;
	struct program_identity last;

	if (!state->dispatcher_netns || state->dispatcher_netns == instance_own_netns() ||
	    (!program_identify(instance, state->dispatcher_program, &last) && !last.ours))
		return 0;
	return error_fail(
		error,
		"this filter shares a dispatcher in the network namespace net:[%llu], which only a command in there can update; use `nsenter --net`",
		state->dispatcher_netns);
}

int dispatchers_follow(const struct instance *instance, const struct slots *slots,
		       struct error *error)
{
	struct if_nameindex *interfaces;
	bool any = false;
	int result = 0;

	if (!instance->state->dispatcher_netns)
		return 0;
	interfaces = if_nameindex();
	if (!interfaces)
		return error_fail(error, "cannot list the interfaces: %m");
	for (const struct if_nameindex *at = interfaces; !result && at->if_index; at++) {
		const struct dispatcher own = dispatcher_read_own(instance, at->if_index);

		any |= own.has_policy;
		if (own.has_policy)
			result = replace_programs(instance, slots, &own, error);
	}
	if_freenameindex(interfaces);
	if (!any)
		instance->state->dispatcher_netns = 0;
	return result;
}
