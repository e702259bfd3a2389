// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "links/health.h"

#include <stdio.h>
#include <stdlib.h>

#include "kernel/slot.h"
#include "links/zoning.h"

struct examination {
	const struct link_wishes *wishes;
	struct link_health *health;
	struct vec links;
	struct vec notes; /* struct wanted_link */
	struct bw_view image;
};

/* Takes over @text. */
static void add_fault(struct link_health *health, enum link_fault_kind kind, const char *subject,
		      char *text)
{
	struct link_fault *fault = vec_push(&health->faults, struct link_fault);

	fault->kind = kind;
	fault->text = text;
	snprintf(fault->subject, sizeof(fault->subject), "%s", subject);
}

static struct link_report *add_report(struct link_health *health, const char *name,
				      enum link_fault_kind kind, const char *problem)
{
	struct link_report *report = vec_push(&health->links, struct link_report);

	*report = (struct link_report){ .problem = problem };
	snprintf(report->name, sizeof(report->name), "%s", name);
	if (problem)
		add_fault(health, kind, name, must(strdup(problem)));
	return report;
}

static const char *why_unattached(const struct wanted_link *note)
{
	if (wanted_links_are_stopped())
		return "it is not attached, as the service is stopped";
	if (note && !note->attached)
		return "it was detached by hand, or by the end of a trial; `bloomwall attach` it again";
	return "it is not attached; `bloomwall attach` it";
}

static void examine_link(const struct examination *exam, const struct link *link)
{
	const struct wanted_link *note = wanted_links_find(&exam->notes, link);
	const bool is_configured = link_is_configured(exam->wishes, &exam->links, link);
	const char *mode = link_runs_bloomwall(link) ? link_mode_name(link->mode) : NULL;
	const char *problem;

	if (link->owner != OWNER_US && !is_configured && !(note && note->attached))
		return;
	problem = mode ? link_problem(link) : why_unattached(note);
	if (!link_zones_are_current(&exam->links, link, &exam->image)) {
		exam->health->zones_are_stale = true;
		if (!problem)
			problem =
				"it gets other lists or limits than it should; `bloomwall service reconcile` puts that right";
	}
	if (is_configured && link->owner == OWNER_US && link->up &&
	    !link_is_in_mode(link, exam->wishes->mode))
		add_fault(exam->health, LINK_FAULT_INTERFACE, link->name,
			  must_printf("it is in %s mode, and not in the configured %s mode", mode,
				      link_mode_name(exam->wishes->mode)));
	add_report(exam->health, link->name, LINK_FAULT_INTERFACE, problem)->mode = mode;
}

static bool is_reported(const struct link_health *health, const char *name)
{
	const struct link_report *report;

	vec_for_each(report, &health->links)
		if (!strcmp(report->name, name))
			return true;
	return false;
}

/* A glob may well match nothing for a while, unless that leaves the whole host unfiltered. */
static void examine_missing(const struct examination *exam)
{
	struct link_health *health = exam->health;
	const bool has_none = !health->links.count;
	const struct wanted_link *note;
	const char *const *name;

	vec_for_each(name, exam->wishes->interfaces) {
		const bool is_glob = interface_is_glob(*name);

		if ((is_glob ? has_none : !links_named(&exam->links, *name)) &&
		    !is_reported(health, *name))
			add_report(health, *name,
				   is_glob ? LINK_FAULT_INTERFACE : LINK_FAULT_ABSENT,
				   "there is no such interface");
	}
	vec_for_each(note, &exam->notes)
		if (note->attached && !links_at(&exam->links, note->index) &&
		    !is_reported(health, note->name))
			add_report(
				health, note->name, LINK_FAULT_INTERFACE,
				"it was attached by hand, and is gone; `bloomwall detach` forgets it");
}

/* A bond takes packets on any of its ports. Of a bridge's ports, the operator picks the uplinks. */
static bool is_filtered(const struct vec *links, const struct link *link)
{
	const struct link *port;
	uint32_t filtered = 0;

	if (link->owner == OWNER_US)
		return true;
	if (!link->ports)
		return false;
	vec_for_each(port, links)
		filtered += port->master == link->index && is_filtered(links, port);
	return link_is_kind(link, "bond") ? filtered == link->ports : filtered > 0;
}

/* A glob may match no interface for a while, but a plain name that matches none is a mistake. */
static bool pattern_is_unfiltered(const char *pattern, const struct vec *links)
{
	bool is_expected = !interface_is_glob(pattern);
	const struct link *link;

	vec_for_each(link, links) {
		if (!zone_pattern_matches(pattern, link->names))
			continue;
		if (is_filtered(links, link))
			return false;
		is_expected = true;
	}
	return is_expected;
}

static void examine_list(const struct examination *exam, const struct bw_list_info *list)
{
	struct bw_zone zone = zone_of_list(&exam->image, list);
	char *rest = *zone.patterns ? zone.patterns : NULL;

	for (const char *pattern; (pattern = strsep(&rest, " "));)
		if (pattern_is_unfiltered(pattern, &exam->links) &&
		    !is_reported(exam->health, pattern))
			add_fault(
				exam->health, LINK_FAULT_LIST, list->name,
				must_printf(
					"it is for the interface %s, and none of that name is attached",
					pattern));
}

int links_examine(const struct instance *instance, const struct link_wishes *wishes,
		  struct link_health *health, struct error *error)
{
	struct examination exam = { .wishes = wishes, .health = health };
	AUTO_MAPPED struct mapped map = { 0 };
	const struct bw_list_info *lists;
	const struct link *link;
	uint32_t count;

	if (links_read(instance, &exam.links, error) ||
	    (instance->state && slot_open(instance, BW_SLOT_LISTS, &map, error))) {
		vec_free(&exam.links);
		return -1;
	}
	exam.image = mapped_view(&map);
	wanted_links_read(&exam.notes);
	vec_for_each(link, &exam.links)
		examine_link(&exam, link);
	examine_missing(&exam);
	count = view_lists(&exam.image, &lists);
	for (uint32_t i = 0; i < count; i++)
		examine_list(&exam, &lists[i]);
	vec_free(&exam.links);
	vec_free(&exam.notes);
	return 0;
}

void link_health_free(struct link_health *health)
{
	struct link_fault *fault;

	vec_for_each(fault, &health->faults)
		free(fault->text);
	vec_free(&health->faults);
	vec_free(&health->links);
}
