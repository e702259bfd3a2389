// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "links/put.h"

#include <errno.h>

#include "base/message.h"
#include "kernel/dispatcher.h"
#include "kernel/program.h"
#include "kernel/publish.h"
#include "links/xdp.h"

bool tc_attachment_is_misplaced(const struct tc_attachment *attachment)
{
	return attachment->count > 1 ||
	       (attachment->count && attachment->is_behind && !attachment->is_stuck);
}

/* Removes all that is OWNER_US on @hook, but for the program with the id @kept. */
static int clear_tc_hook(const struct instance *instance, struct tc_hook hook, uint32_t kept)
{
	AUTO_VEC struct vec indexes = { 0 }, programs = { 0 };
	const struct tc_program *place;
	struct program_identity program;

	*vec_push(&indexes, uint32_t) = hook.index;
	if (tc_read(&indexes, &programs))
		return -1;
	vec_for_each(place, &programs) {
		int error = 0;

		if (place->hook.side != hook.side || place->id == kept)
			continue;
		if (program_identify(instance, place->id, &program))
			return errno;
		if (owner_of_program(&program) == OWNER_US)
			error = tc_detach(place);
		if (error)
			return error;
	}
	return 0;
}

static enum bw_hook hook_for_tc(const struct link *link, enum tc_side side)
{
	if (side == TC_INGRESS)
		return link_is_ethernet(link) ? BW_HOOK_INGRESS : BW_HOOK_INGRESS_BARE;
	return link_is_ethernet(link) ? BW_HOOK_EGRESS : BW_HOOK_EGRESS_BARE;
}

int link_put_tc(const struct instance *instance, const struct link *link, enum tc_side side)
{
	const struct tc_attachment *old = &link->tc[side];
	const struct tc_hook hook = { link->index, side };
	const bool moves = tc_attachment_is_misplaced(old);
	struct tc_program attached;
	AUTO_CLOSE int program = -1;
	int error;

	if (old->count && !old->program.orphaned &&
	    old->program.sequence == instance->state->sequence) {
		if (!moves)
			return 0;
		/* A hook takes a program only once, so a move with no gap needs a second one. */
		if (publish_again(instance))
			return -1;
	}
	program = published_program(instance, hook_for_tc(link, side));
	if (program < 0)
		return -1;
	if (old->count && !moves)
		return tc_replace(&old->first, program);
	error = tc_attach(hook, program, &attached);
	return !error && moves ? clear_tc_hook(instance, hook, attached.id) : error;
}

int link_put_egress(const struct instance *instance, const struct link *link)
{
	const int error = link->needs_egress ? link_put_tc(instance, link, TC_EGRESS) : 0;

	if (error < 0)
		return -1;
	if (error && !link_is_gone(link))
		return fail("cannot judge the packets that leave %s, as the lists need: %s",
			    link->name, tc_reason(error));
	return 0;
}

static enum bw_hook hook_for_xdp(const struct instance *instance, const struct link *link,
				 enum link_mode mode)
{
	if (!link_is_ethernet(link))
		return BW_HOOK_MAIN_BARE;
	if (mode == MODE_NATIVE && link_is_kind(link, "bond"))
		return publish_hook_of_bond(instance, link->index);
	return BW_HOOK_MAIN;
}

int link_put(const struct instance *instance, const struct link *link, enum link_mode mode)
{
	AUTO_CLOSE int program = -1;

	if (mode == MODE_TC)
		return link_put_tc(instance, link, TC_INGRESS);
	program = published_program(instance, hook_for_xdp(instance, link, mode));
	return program < 0 ? -1 : xdp_put(link, mode, program);
}

static int report_removal(const struct link *link, int error)
{
	if (error < 0)
		return -1;
	if (error && error != ENOENT && !link_is_gone(link))
		return fail("cannot detach from %s: %s", link->name, tc_reason(error));
	return 0;
}

int link_remove_xdp(const struct instance *instance, const struct link *link)
{
	if (link->xdp.owner != OWNER_US)
		return 0;
	if (link->xdp.shared)
		return dispatcher_leave(instance, link->index);
	return report_removal(link, xdp_remove(link));
}

int link_remove_tc(const struct instance *instance, const struct link *link, enum tc_side side)
{
	const struct tc_attachment *ours = &link->tc[side];

	if (ours->count > 1)
		return report_removal(link, clear_tc_hook(instance, ours->first.hook, 0));
	return ours->count ? report_removal(link, tc_detach(&ours->first)) : 0;
}
