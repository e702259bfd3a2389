// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "links/put.h"

#include <errno.h>

#include "kernel/dispatcher.h"
#include "kernel/publish.h"
#include "links/xdp.h"

bool tc_attachment_is_misplaced(const struct tc_attachment *attachment)
{
	return attachment->count > 1 ||
	       (attachment->count && attachment->is_behind && !attachment->is_stuck);
}

/* Removes all that is OWNER_US on @hook, but for the program with the id @kept. */
static int clear_tc_hook(const struct instance *instance, struct tc_hook hook, uint32_t kept,
			 struct error *error)
{
	AUTO_VEC struct vec indexes = { 0 }, programs = { 0 };
	const struct tc_program *place;
	struct program_identity program;

	*vec_push(&indexes, uint32_t) = hook.index;
	if (tc_read(&indexes, &programs, error))
		return -1;
	vec_for_each(place, &programs) {
		int code = 0;

		if (place->hook.side != hook.side || place->id == kept)
			continue;
		if (program_identify(instance, place->id, &program))
			return errno;
		if (owner_of_program(&program) == OWNER_US)
			code = tc_detach(place, error);
		if (code)
			return code;
	}
	return 0;
}

static enum bw_hook hook_for_tc(const struct link *link, enum tc_side side)
{
	if (side == TC_INGRESS)
		return link_is_ethernet(link) ? BW_HOOK_INGRESS : BW_HOOK_INGRESS_BARE;
	return link_is_ethernet(link) ? BW_HOOK_EGRESS : BW_HOOK_EGRESS_BARE;
}

int link_put_tc(const struct instance *instance, const struct link *link, enum tc_side side,
		struct error *error)
{
	const struct tc_attachment *old = &link->tc[side];
	const struct tc_hook hook = { link->index, side };
	const bool moves = tc_attachment_is_misplaced(old);
	struct tc_program attached;
	AUTO_CLOSE int program = -1;
	int code;

	if (old->count && !old->program.orphaned &&
	    old->program.sequence == instance->state->sequence) {
		if (!moves)
			return 0;
		/* A hook takes a program only once, so a move with no gap needs a second one. */
		if (publish_again(instance, error))
			return -1;
	}
	program = published_program(instance, hook_for_tc(link, side), error);
	if (program < 0)
		return -1;
	if (old->count && !moves)
		return tc_replace(&old->first, program);
	code = tc_attach(hook, program, &attached, error);
	return !code && moves ? clear_tc_hook(instance, hook, attached.id, error) : code;
}

int link_put_egress(const struct instance *instance, const struct link *link, struct error *error)
{
	const int code = link->needs_egress ? link_put_tc(instance, link, TC_EGRESS, error) : 0;

	if (code < 0)
		return -1;
	if (code && !link_is_gone(link))
		return error_fail(error,
				  "cannot judge the packets that leave %s, as the lists need: %s",
				  link->name, tc_reason(code));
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

int link_put(const struct instance *instance, const struct link *link, enum link_mode mode,
	     struct error *error)
{
	AUTO_CLOSE int program = -1;

	if (mode == MODE_TC)
		return link_put_tc(instance, link, TC_INGRESS, error);
	program = published_program(instance, hook_for_xdp(instance, link, mode), error);
	return program < 0 ? -1 : xdp_put(link, mode, program, error);
}

static int report_removal(const struct link *link, int code, struct error *error)
{
	if (code < 0)
		return -1;
	if (code && code != ENOENT && !link_is_gone(link))
		return error_fail(error, "cannot detach from %s: %s", link->name, tc_reason(code));
	return 0;
}

int link_remove_xdp(const struct instance *instance, const struct link *link, struct error *error)
{
	if (link->xdp.owner != OWNER_US)
		return 0;
	if (link->xdp.shared)
		return dispatcher_leave(instance, link->index, error);
	return report_removal(link, xdp_remove(link, error), error);
}

int link_remove_tc(const struct instance *instance, const struct link *link, enum tc_side side,
		   struct error *error)
{
	const struct tc_attachment *ours = &link->tc[side];

	if (ours->count > 1)
		return report_removal(link, clear_tc_hook(instance, ours->first.hook, 0, error),
				      error);
	return ours->count ? report_removal(link, tc_detach(&ours->first, error), error) : 0;
}
