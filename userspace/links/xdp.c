// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "links/xdp.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <linux/if_ether.h>
#include <linux/if_link.h>
#include <stdlib.h>
#include <sys/ioctl.h>

#include "kernel/program.h"
#include "links/drivers.h"
#include "links/notes.h"
#include "links/stacking.h"

#define OFFLOADS_NOTE "offloads"

static int exchange(const struct link *link, enum link_mode mode, int program)
{
	const bool replaces = link->xdp.owner != OWNER_NONE;
	AUTO_CLOSE const int old = replaces ? bpf_prog_get_fd_by_id(link->xdp.id) : -1;
	LIBBPF_OPTS(bpf_xdp_attach_opts, options, .old_prog_fd = old < 0 ? 0 : old);
	const uint32_t flags = (mode == MODE_NATIVE ? XDP_FLAGS_DRV_MODE : XDP_FLAGS_SKB_MODE) |
			       (old < 0 ? XDP_FLAGS_UPDATE_IF_NOEXIST : 0);

	if (replaces && old < 0)
		return errno;
	libbpf_capture();
	return -bpf_xdp_attach((int)link->index, program, flags, &options);
}

/* Generic mode turns these off for good, on the interfaces below too. */
static void list_offloads(const struct vec *links, const struct link *link, char **text)
{
	const uint32_t offloads = ethtool_read(link->name).offloads;
	const struct link *lower;

	if (offloads)
		must_append(text, "%u %u ", link->index, offloads);
	vec_for_each(lower, links)
		if (stacking_lies_on(link, lower))
			list_offloads(links, lower, text);
}

static void note_offloads(const struct link *link, struct error *error)
{
	AUTO_VEC struct vec links = { 0 };
	AUTO_FREE char *text = NULL;

	if ((!link->lower && !link->ports) || !links_list(&links, error))
		list_offloads(&links, link, &text);
	note_write(link, OFFLOADS_NOTE, text);
}

static void restore_offloads(const struct link *link, struct error *error)
{
	struct mark note = note_read(link, OFFLOADS_NOTE);
	char name[IF_NAMESIZE], *rest = note.text;

	for (uint32_t index; (index = strtoul(rest, &rest, 10));) {
		const uint32_t offloads = strtoul(rest, &rest, 10);

		if (if_indextoname(index, name) && ethtool_enable(name, offloads))
			error_warn(error, "cannot turn the offloads of %s back on: %m", name);
	}
	note_write(link, OFFLOADS_NOTE, NULL);
}

int xdp_put(const struct link *link, enum link_mode mode, int program, struct error *error)
{
	const struct driver driver = ethtool_read_name(link->name);

	libbpf_capture();
	if (mode == MODE_NATIVE && driver_loses_packets(&driver, link->mtu))
		return EMSGSIZE;
	if (mode == MODE_GENERIC && link->xdp.owner == OWNER_NONE)
		note_offloads(link, error);
	return exchange(link, mode, program);
}

static void set_mtu(const struct link *link, uint32_t mtu, struct error *error)
{
	struct ifreq request = { 0 };

	if (!interface_ioctl(link->name, SIOCGIFMTU, &request) && request.ifr_mtu == (int)mtu)
		return;
	request.ifr_mtu = (int)mtu;
	if (interface_ioctl(link->name, SIOCSIFMTU, &request))
		error_warn(error, "cannot set the MTU of %s to %u: %m", link->name, mtu);
}

/* A VLAN follows its parent's MTU down, but not up again. */
static void restore_mtus(const struct vec *links, const struct link *link, struct error *error)
{
	const struct link *upper;

	set_mtu(link, link->mtu, error);
	vec_for_each(upper, links)
		if (stacking_lies_on(upper, link))
			restore_mtus(links, upper, error);
}

/* Some drivers check the MTU even as the program is taken away. */
static int remove_at_ordinary_mtu(const struct link *link, struct error *error)
{
	AUTO_VEC struct vec links = { 0 };
	int code;

	if (links_list(&links, error))
		return EIO;
	set_mtu(link, ETH_DATA_LEN, error);
	code = exchange(link, MODE_NATIVE, -1);
	restore_mtus(&links, link, error);
	return code;
}

int xdp_remove(const struct link *link, struct error *error)
{
	const int code = exchange(link, link->xdp.mode, -1);

	if (code == EINVAL && link->xdp.mode == MODE_NATIVE && link->mtu > ETH_DATA_LEN)
		return remove_at_ordinary_mtu(link, error);
	if (!code && link->xdp.mode == MODE_GENERIC)
		restore_offloads(link, error);
	return code;
}
