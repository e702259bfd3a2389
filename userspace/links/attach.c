// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "links/attach.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <linux/if_link.h>
#include <net/if_arp.h>

#include "base/message.h"
#include "kernel/dispatcher.h"
#include "kernel/program.h"
#include "kernel/publish.h"
#include "links/stacking.h"

/* Only on these is the IP header known to come first. IPsec keeps the carrier's link header. */
static bool link_is_bare(const struct link *link)
{
	return (link->type == ARPHRD_NONE && !link_is_kind(link, "xfrm")) ||
	       link->type == ARPHRD_RAWIP || link->type == ARPHRD_PPP;
}

int link_check(const struct link *link, enum link_mode mode)
{
	if (link->owner == OWNER_FOREIGN && !strcmp(link->program, DISPATCHER_NAME))
		return fail(
			"%s runs a libxdp dispatcher whose pins cannot be read from here; use the BPF file system that holds them (LIBXDP_BPFFS names another)",
			link->name);
	if (link->owner == OWNER_OTHER_MAPS && link->shared)
		return fail(
			"%s already runs \"%s\" on other maps; detach it with its own BLOOMWALL_PIN_DIR, or with `xdp-loader unload %s --id %u`",
			link->name, link->program, link->name, link->program_id);
	if (link->shared && mode != MODE_ANY && mode != link->mode)
		return fail("%s has a dispatcher in %s mode, which all of its programs must share",
			    link->name, link_mode_name(link->mode));
	if (link->owner == OWNER_FOREIGN)
		return fail(
			"%s already runs the XDP program \"%s\" (id %u), which Bloomwall will not replace; remove it, or load it with xdp-loader so that the two can share the interface",
			link->name, link->program, link->program_id);
	if (link->owner == OWNER_OTHER_MAPS)
		return fail(
			"%s already runs \"%s\" (id %u) on other maps; detach it with its own BLOOMWALL_PIN_DIR, or with `ip link set dev %s xdp off`",
			link->name, link->program, link->program_id, link->name);
	if (link->owner == OWNER_US && mode != MODE_ANY && mode != link->mode)
		return fail(
			"%s is attached in %s mode, and the kernel cannot change that in place; detach it first",
			link->name, link_mode_name(link->mode));
	if (!link_is_ethernet(link) && !link_is_bare(link))
		return fail(
			"%s has link type %u, whose frames Bloomwall cannot read; attach to the interface that carries it",
			link->name, link->type);
	return stacking_explain(link);
}

/* Puts @program (-1: none) in place of exactly what links_read() saw. Returns an errno. */
static int exchange(const struct link *link, enum link_mode mode, int program)
{
	AUTO_CLOSE const int old = link->owner ? bpf_prog_get_fd_by_id(link->program_id) : -1;
	LIBBPF_OPTS(bpf_xdp_attach_opts, options, .old_prog_fd = old < 0 ? 0 : old);
	const uint32_t flags = (mode == MODE_NATIVE ? XDP_FLAGS_DRV_MODE : XDP_FLAGS_SKB_MODE) |
			       (old < 0 ? XDP_FLAGS_UPDATE_IF_NOEXIST : 0);

	libbpf_capture();
	if (link->owner && old < 0)
		return errno;
	return -bpf_xdp_attach((int)link->index, program, flags, &options);
}

static int attach_shared(const struct instance *instance, const struct link *link)
{
	if (dispatcher_join(instance, link->index, link->mode == MODE_NATIVE))
		return -1;
	report("attached to %s in %s mode, through its dispatcher", link->name,
	       link_mode_name(link->mode));
	return 0;
}

static int attach_alone(const struct instance *instance, const struct link *link,
			enum link_mode mode)
{
	AUTO_CLOSE const int program =
		publish_stub(instance, link_is_ethernet(link) ? BW_HOOK_MAIN : BW_HOOK_MAIN_BARE);
	const enum link_mode best = stacking_wants_generic(link) ? MODE_GENERIC : MODE_NATIVE;
	enum link_mode used = link->owner ? link->mode : mode ?: best;
	int error;

	if (program < 0)
		return -1;
	error = exchange(link, used, program);
	if (error && used == MODE_NATIVE && !mode && !link->owner && error != EBUSY &&
	    error != EEXIST && error != ENODEV && error != EPERM) {
		say("%s has no native XDP (%s); using the slower generic mode", link->name,
		    libbpf_reason(error));
		used = MODE_GENERIC;
		error = exchange(link, used, program);
	}
	if (error)
		return fail("cannot attach to %s in %s mode: %s", link->name, link_mode_name(used),
			    libbpf_reason(error));
	report("attached to %s in %s mode", link->name, link_mode_name(used));
	return 0;
}

int link_attach(const struct instance *instance, const struct link *link, enum link_mode mode)
{
	return link->shared ? attach_shared(instance, link) : attach_alone(instance, link, mode);
}

int link_detach(const struct instance *instance, const struct link *link)
{
	const int error = link->shared ? 0 : exchange(link, link->mode, -1);

	if (link->shared && dispatcher_leave(instance, link->index))
		return -1;
	/* An interface that has vanished takes its program along. */
	if (error && error != ENODEV && error != ENOENT)
		return fail("cannot detach from %s: %s", link->name, libbpf_reason(error));
	report("detached from %s", link->name);
	return 0;
}

static int detach_from_top(const struct instance *instance, struct vec *links, struct link *link)
{
	struct link *upper;
	int result = 0;

	vec_for_each(upper, links)
		if (upper->owner == OWNER_US && stacking_lies_on(upper, link))
			result |= detach_from_top(instance, links, upper);
	result |= link_detach(instance, link);
	link->owner = OWNER_NONE;
	return result;
}

int links_detach(const struct instance *instance, struct vec *links)
{
	struct link *link;
	int result = 0;

	vec_for_each(link, links)
		if (link->owner == OWNER_US)
			result |= detach_from_top(instance, links, link);
	return result;
}
