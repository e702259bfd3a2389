// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "links/attach.h"

#include <errno.h>
#include <net/if_arp.h>

#include "kernel/dispatcher.h"
#include "kernel/program.h"
#include "links/clsact.h"
#include "links/drivers.h"
#include "links/notes.h"
#include "links/put.h"
#include "links/stacking.h"
#include "links/sync.h"

/* This note holds the driver's settings when it last refused native mode, or TC_WAS_CHOSEN. */
#define NATIVE_NOTE "native"
#define TC_WAS_CHOSEN "not wanted"

/* Only on these is the IP header known to come first. IPsec keeps the carrier's link header. */
static bool link_is_bare(const struct link *link)
{
	return (link->type == ARPHRD_NONE && !link_is_kind(link, "xfrm")) ||
	       link->type == ARPHRD_RAWIP || link->type == ARPHRD_PPP;
}

static enum link_mode first_choice(const struct link *link, enum link_mode mode)
{
	if (mode == MODE_DISPATCHER)
		return link->xdp.shared ? link->xdp.mode : MODE_NATIVE;
	if (mode)
		return mode;
	if (link->owner == OWNER_US || link->xdp.shared)
		return link->mode;
	return stacking_wants_tc(link) ? MODE_TC : MODE_NATIVE;
}

static int check_xdp_hook(const char *interface, const struct xdp_hook *xdp, enum link_mode mode,
			  struct error *error)
{
	if (xdp->owner == OWNER_FOREIGN && !strcmp(xdp->program.name, DISPATCHER_NAME))
		return error_fail(
			error,
			"%s runs a libxdp dispatcher whose pins cannot be read from here; use the BPF file system that holds them (LIBXDP_BPFFS names another)",
			interface);
	if (xdp->owner == OWNER_OTHER_MAPS && xdp->shared)
		return error_fail(
			error,
			"%s already runs \"%s\" on other maps; detach it with its own BLOOMWALL_PIN_DIR, or with `xdp-loader unload %s --id %u`",
			interface, xdp->program.name, interface, xdp->id);
	if (xdp->shared && mode && mode != MODE_DISPATCHER && mode != xdp->mode)
		return error_fail(
			error,
			"%s has a dispatcher in %s mode, which all of its programs must share",
			interface, link_mode_name(xdp->mode));
	if (xdp->owner == OWNER_FOREIGN)
		return error_fail(
			error,
			"%s already runs the XDP program \"%s\" (id %u), which Bloomwall will not replace; remove it, load it with xdp-loader so that the two can share the interface, or filter behind it with `--mode tc`",
			interface, xdp->program.name, xdp->id);
	if (xdp->owner == OWNER_OTHER_MAPS)
		return error_fail(
			error,
			"%s already runs \"%s\" (id %u) on other maps; detach it with its own BLOOMWALL_PIN_DIR, or with `ip link set dev %s xdp off`",
			interface, xdp->program.name, xdp->id, interface);
	if (xdp->owner == OWNER_US && !xdp->shared && mode && mode != xdp->mode)
		return error_fail(
			error,
			"%s is attached in %s mode, and the kernel cannot change that in place; detach it first, or go by way of `--mode tc`",
			interface, link_mode_name(xdp->mode));
	return 0;
}

static void warn_of_reset(const struct link *link, struct error *error)
{
	struct driver driver;

	if (link->xdp.id || link->type != ARPHRD_ETHER ||
	    (link->kind[0] && !link_is_kind(link, "bond")))
		return;
	driver = ethtool_read_name(link->name);
	error_warn(
		error,
		"%s %s the link as native XDP is attached or detached, so %s %s go down for some seconds; tc mode avoids that",
		driver_resets_link(&driver) ? driver.name : "some drivers",
		driver_resets_link(&driver) ? "resets" : "reset", link->name,
		driver_resets_link(&driver) ? "will" : "may");
}

int link_check(const struct vec *links, const struct link *link, enum link_mode mode,
	       struct error *error)
{
	const bool stays_on_tc = mode == MODE_TC || (!mode && link->mode == MODE_TC);

	if (!stays_on_tc && check_xdp_hook(link->name, &link->xdp, mode, error))
		return -1;
	if (!link_is_ethernet(link) && !link_is_bare(link))
		return error_fail(
			error,
			"%s has link type %u, whose frames Bloomwall cannot read; attach to the interface that carries it",
			link->name, link->type);
	if (stacking_explain(links, link, mode, error))
		return -1;
	if (first_choice(link, mode) == MODE_NATIVE)
		warn_of_reset(link, error);
	return 0;
}

static bool is_drivers_refusal(int error)
{
	return error > 0 && error != EBUSY && error != EEXIST && error != ENODEV && error != EPERM;
}

static char *describe_settings(const struct link *link)
{
	const struct driver driver = ethtool_read(link->name);

	return must_printf("%u %u %u %u", link->mtu, link->ports, driver.offloads, driver.queues);
}

/* The kernel's reason, and what the user can do about it. */
static char *explain_refusal(const struct link *link, int error)
{
	const char *reason = libbpf_reason(error);
	const struct driver driver = ethtool_read(link->name);
	AUTO_FREE char *obstacles = driver_obstacles(&driver, link->name, link->mtu);

	if (!obstacles || strstr(reason, "not support XDP in native mode"))
		return must_printf("(%s)", reason);
	return must_printf("(%s), as it seems because %s", reason, obstacles);
}

static void say_native_is_refused(const struct link *link, int code, struct error *error)
{
	AUTO_FREE char *explanation = explain_refusal(link, code);
	AUTO_FREE char *settings = describe_settings(link);

	error_warn(error, "%s has no native XDP %s; using the slower tc mode", link->name,
		   explanation);
	note_write(link, NATIVE_NOTE, settings);
}

/* Reports how link_put() ended. The program on the other hook goes only now, so there is no gap. */
static int finish(const struct instance *instance, const struct link *link, enum link_mode mode,
		  int code, struct error *error)
{
	AUTO_FREE char *explanation = NULL;

	if (code < 0)
		return -1;
	if (code && link_is_gone(link))
		return 0;
	if (mode == MODE_NATIVE && is_drivers_refusal(code)) {
		explanation = explain_refusal(link, code);
		return error_fail(error, "cannot attach to %s in native mode %s", link->name,
				  explanation);
	}
	if (code)
		return error_fail(error, "cannot attach to %s in %s mode: %s", link->name,
				  link_mode_name(mode), tc_reason(code));
	if (mode == MODE_TC ? link_remove_xdp(instance, link, error) :
			      link_remove_tc(instance, link, TC_INGRESS, error))
		return -1;
	error_inform(error, "attached to %s in %s mode", link->name, link_mode_name(mode));
	return 0;
}

/* Where the kernel refuses a dispatcher, libxdp attaches the program by itself. */
static int attach_shared(const struct instance *instance, const struct link *link,
			 enum link_mode mode, struct error *error)
{
	AUTO_VEC struct vec links = { 0 };

	if (dispatcher_join(instance, link->index, mode == MODE_NATIVE, error) ||
	    links_read(instance, &links, error))
		return -1;
	link = links_at(&links, link->index) ?: link;
	if (link_lacks_dispatcher(link)) {
		error_warn(
			error,
			"this kernel refuses libxdp's dispatcher, so no other program can join %s",
			link->name);
		return finish(instance, link, mode, link_put(instance, link, mode, error), error);
	}
	if (link_remove_tc(instance, link, TC_INGRESS, error))
		return -1;
	error_inform(error, "attached to %s in %s mode, through its dispatcher", link->name,
		     link_mode_name(mode));
	return 0;
}

static int attach_ingress(const struct instance *instance, const struct link *link,
			  enum link_mode asked, struct error *error)
{
	enum link_mode mode = first_choice(link, asked);
	int code;

	if (asked == MODE_DISPATCHER || (link->xdp.shared && mode != MODE_TC))
		return attach_shared(instance, link, mode, error);
	code = link_put(instance, link, mode, error);
	if (!asked && mode == MODE_NATIVE && is_drivers_refusal(code) && !link_is_gone(link)) {
		say_native_is_refused(link, code, error);
		code = link_put(instance, link, mode = MODE_TC, error);
	}
	if (!asked && code == CLSACT_ABSENT && !link->xdp.id && !link_is_gone(link)) {
		error_warn(error, "%s, so %s gets generic mode, which turns GRO off",
			   tc_reason(code), link->name);
		code = link_put(instance, link, mode = MODE_GENERIC, error);
	}
	return finish(instance, link, mode, code, error);
}

/* The egress hook comes first, so that no reply to a packet that it missed meets the filter. */
int link_attach(const struct instance *instance, const struct link *link, enum link_mode mode,
		struct error *error)
{
	if (link_put_egress(instance, link, error))
		return -1;
	if (mode || link->owner != OWNER_US)
		note_write(link, NATIVE_NOTE, mode == MODE_TC ? TC_WAS_CHOSEN : NULL);
	if (!attach_ingress(instance, link, mode, error))
		return link->needs_egress ? 0 : link_remove_tc(instance, link, TC_EGRESS, error);
	if (link->needs_egress)
		links_sync(instance, NULL, error);
	return -1;
}

/* A driver is asked once for each set of settings, as even a refusal may reset the link. */
static int try_native(const struct instance *instance, const struct link *link, bool insists,
		      bool *changed, struct error *error)
{
	const struct mark note = note_read(link, NATIVE_NOTE);
	AUTO_FREE char *settings = describe_settings(link);
	int code;

	if (link->xdp.id || (!insists && stacking_wants_tc(link)) || !strcmp(note.text, settings) ||
	    !strcmp(note.text, TC_WAS_CHOSEN))
		return 0;
	warn_of_reset(link, error);
	code = link_put(instance, link, MODE_NATIVE, error);
	if (code <= 0) {
		if (finish(instance, link, MODE_NATIVE, code, error))
			return -1;
		*changed = true;
		return 0;
	}
	if (link_is_gone(link))
		return 0;
	say_native_is_refused(link, code, error);
	return insists ? -1 : 0;
}

/* Attaches in tc mode, which works with whatever MTU the interface is about to get. */
static int attach_for_now(const struct instance *instance, const struct link *link,
			  enum link_mode mode, struct error *error)
{
	int code;

	if (link_put_egress(instance, link, error))
		return -1;
	note_write(link, NATIVE_NOTE, NULL);
	code = link_put(instance, link, MODE_TC, error);
	if (code == CLSACT_ABSENT)
		return attach_ingress(instance, link, mode, error);
	return finish(instance, link, MODE_TC, code, error);
}

int link_attach_unattended(const struct instance *instance, const struct link *link,
			   enum link_mode mode, bool network_is_set_up, struct error *error)
{
	if ((network_is_set_up && link->up) || link->xdp.id ||
	    first_choice(link, mode) != MODE_NATIVE)
		return link_attach(instance, link, mode, error);
	return attach_for_now(instance, link, mode, error);
}

int link_mend(const struct instance *instance, const struct link *link, bool *changed,
	      struct error *error)
{
	const bool mends_egress = tc_attachment_is_misplaced(&link->tc[TC_EGRESS]);
	const bool mends_ingress = (link->mode != MODE_TC && link->tc[TC_INGRESS].count) ||
				   tc_attachment_is_misplaced(&link->tc[TC_INGRESS]) ||
				   link_lacks_dispatcher(link) || link_loses_packets(link);

	if (mends_egress && link_put_egress(instance, link, error))
		return -1;
	if (mends_ingress && attach_ingress(instance, link, MODE_ANY, error))
		return -1;
	if (mends_egress || mends_ingress)
		*changed = true;
	return 0;
}

int link_improve(const struct instance *instance, const struct vec *links, const struct link *link,
		 enum link_mode mode, bool *changed, struct error *error)
{
	if (link->mode != MODE_TC || mode == MODE_TC || !link->up)
		return 0;
	if (!mode || mode == MODE_NATIVE)
		return try_native(instance, link, mode == MODE_NATIVE, changed, error);
	if (link_check(links, link, mode, error) || link_attach(instance, link, mode, error))
		return -1;
	*changed = true;
	return 0;
}

int link_detach(const struct instance *instance, const struct link *link, struct error *error)
{
	if (link_remove_xdp(instance, link, error) ||
	    link_remove_tc(instance, link, TC_INGRESS, error) ||
	    link_remove_tc(instance, link, TC_EGRESS, error))
		return -1;
	note_write(link, NATIVE_NOTE, NULL);
	error_inform(error, "detached from %s", link->name);
	return 0;
}

static int detach_from_top(const struct instance *instance, struct vec *links, struct link *link,
			   struct error *error)
{
	struct link *upper;
	int result = 0;

	vec_for_each(upper, links)
		if (link_has_our_program(upper) && stacking_lies_on(upper, link) &&
		    detach_from_top(instance, links, upper, error))
			result = -1;
	if (link_detach(instance, link, error))
		result = -1;
	link->owner = OWNER_NONE;
	link->tc[TC_EGRESS].count = 0;
	return result;
}

int links_detach(const struct instance *instance, struct vec *links, struct error *error)
{
	struct link *link;
	int result = 0;

	vec_for_each(link, links)
		if (link_has_our_program(link) && detach_from_top(instance, links, link, error))
			result = -1;
	return result;
}
