// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* links_read(): whose programs each interface runs, and in which order. */
#include "base/error.h"
#include "kernel/dispatcher.h"
#include "kernel/requirements.h"
#include "links/link.h"
#include "links/zoning.h"

struct known_program {
	uint32_t id;
	struct program_identity identity;
};

/* Most interfaces share a few programs, so the kernel is asked about each only once. */
struct reading {
	const struct instance *instance;
	struct vec known; /* struct known_program */
};

static int identify(struct reading *reading, uint32_t id, struct program_identity *found,
		    struct error *error)
{
	const struct known_program *known;

	vec_for_each(known, &reading->known) {
		if (known->id == id) {
			*found = known->identity;
			return 0;
		}
	}
	if (program_identify(reading->instance, id, found))
		return error_fail(error,
				  "cannot look at the interfaces' programs: %m; run this as root");
	*vec_push(&reading->known, struct known_program) = (struct known_program){ id, *found };
	return 0;
}

enum link_owner owner_of_program(const struct program_identity *program)
{
	if (program->ours || program->orphaned)
		return OWNER_US;
	if (program->is_bloomwall)
		return OWNER_OTHER_MAPS;
	return program->name[0] ? OWNER_FOREIGN : OWNER_NONE;
}

static int identify_xdp(struct reading *reading, struct xdp_hook *xdp, struct error *error)
{
	if (identify(reading, xdp->id, &xdp->program, error))
		return -1;
	xdp->owner = owner_of_program(&xdp->program);
	return 0;
}

/* A dispatcher whose pins are out of reach stays a foreign program. */
static int identify_shared(struct reading *reading, struct link *link, struct error *error)
{
	struct dispatched programs[DISPATCHER_PROGRAMS_MAX];
	const int count = dispatcher_programs(link->index, programs);
	bool is_behind = false;

	if (count < 0)
		return 0;
	link->xdp.shared = true;
	link->xdp.owner = OWNER_NONE;
	for (int i = 0; i < count; i++) {
		struct xdp_hook one = { .mode = link->xdp.mode,
					.shared = true,
					.is_behind = is_behind,
					.id = programs[i].id };

		if (identify_xdp(reading, &one, error))
			return -1;
		if (one.owner == OWNER_US || (one.owner == OWNER_OTHER_MAPS && !link->xdp.owner))
			link->xdp = one;
		if (!programs[i].hands_on)
			is_behind = true;
	}
	return 0;
}

/*
 * Call it for a hook's programs in their order. Another instance's program hands on all that it
 * passes, so ours is not behind it.
 */
static void note_tc_program(struct tc_attachment *ours, const struct tc_program *place,
			    const struct program_identity *program)
{
	if (owner_of_program(program) == OWNER_US) {
		if (!ours->count++) {
			ours->first = *place;
			ours->program = *program;
		}
	} else if (!ours->count && !program->is_bloomwall) {
		ours->is_behind = true;
		ours->is_stuck |= place->stays_first;
	}
}

static int identify_tc(struct reading *reading, const struct vec *links, struct error *error)
{
	AUTO_VEC struct vec indexes = { 0 }, programs = { 0 };
	const struct tc_program *place;
	struct program_identity program;
	const struct link *link;

	vec_for_each(link, links)
		*vec_push(&indexes, uint32_t) = link->index;
	if (tc_read(&indexes, &programs, error))
		return -1;
	vec_for_each(place, &programs) {
		if (identify(reading, place->id, &program, error))
			return -1;
		note_tc_program(&links_at(links, place->hook.index)->tc[place->hook.side], place,
				&program);
	}
	return 0;
}

static int identify_all(struct reading *reading, const struct vec *links, struct error *error)
{
	struct link *link;

	/* A dry run needs no privileges while nothing is loaded. */
	if ((reading->instance->state || kernel_shows_programs()) &&
	    identify_tc(reading, links, error))
		return -1;
	vec_for_each(link, links) {
		if (link->xdp.id && identify_xdp(reading, &link->xdp, error))
			return -1;
		if (!strcmp(link->xdp.program.name, DISPATCHER_NAME) &&
		    identify_shared(reading, link, error))
			return -1;
		link->owner = link->tc[TC_INGRESS].count ? OWNER_US : link->xdp.owner;
		link->mode = link->owner == link->xdp.owner ? link->xdp.mode : MODE_TC;
	}
	return 0;
}

static int find_egress_needs(const struct instance *instance, const struct vec *links,
			     struct error *error)
{
	AUTO_MAPPED struct mapped map = { 0 };
	struct bw_view image;
	struct link *link;

	if (slot_open(instance, BW_SLOT_LISTS, &map, error))
		return -1;
	image = mapped_view(&map);
	vec_for_each(link, links)
		link->needs_egress = link_needs_egress_for(links, link, &image);
	return 0;
}

int links_read(const struct instance *instance, struct vec *links, struct error *error)
{
	struct reading reading = { .instance = instance };
	const bool failed = links_list(links, error) || identify_all(&reading, links, error);

	vec_free(&reading.known);
	if (failed)
		return -1;
	return instance->state ? find_egress_needs(instance, links, error) : 0;
}
