// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "control/attach.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <linux/if_link.h>
#include <net/if_arp.h>

#include "base/message.h"
#include "control/program.h"

/* Only on these is the IP header known to come first. */
static bool link_is_bare(const struct link *link)
{
	return link->type == ARPHRD_NONE || link->type == ARPHRD_RAWIP || link->type == ARPHRD_PPP;
}

int link_check(const struct link *link, enum link_mode mode)
{
	if (link->owner == OWNER_FOREIGN)
		return fail(
			"%s already runs the XDP program \"%s\" (id %u), which Bloomwall will not replace; remove it first if it is not needed",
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
	return 0;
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

int link_attach(const struct link *link, enum link_mode mode)
{
	AUTO_CLOSE const int program = program_load(
		instance_pin_dir(), link_is_ethernet(link) ? PROGRAM_ETHERNET : PROGRAM_BARE);
	enum link_mode used = link->owner ? link->mode : mode ?: MODE_NATIVE;
	int error;

	if (program < 0)
		return -1;
	error = exchange(link, used, program);
	if (error && !mode && !link->owner && error != EBUSY && error != EEXIST &&
	    error != ENODEV && error != EPERM) {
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

int link_detach(const struct link *link)
{
	const int error = exchange(link, link->mode, -1);

	if (error && error != ENODEV)
		return fail("cannot detach from %s: %s", link->name, libbpf_reason(error));
	report("detached from %s", link->name);
	return 0;
}
