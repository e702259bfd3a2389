// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "policy/reconcile.h"

#include "base/message.h"
#include "links/attach.h"
#include "links/egress.h"

int reconcile_step(struct reconciling *how, const struct load_request *request)
{
	AUTO_CHANGE struct change change = { .request = *request };
	int result;

	change.request.by_service = true;
	change.request.at_boot = how->at_boot;
	change.request.network_is_set_up = how->network_is_set_up;
	result = change_run(&change, NULL, NULL);
	how->changed |= change.changed;
	return result;
}

static int improve_links(struct reconciling *how, const struct survey *survey)
{
	AUTO_INSTANCE struct instance instance = { 0 };
	AUTO_VEC struct vec links = { 0 };
	const struct surveyed_link *surveyed;
	int result = 0;

	if (instance_open(&instance, INSTANCE_WRITE) || links_read(&instance, &links))
		return -1;
	vec_for_each(surveyed, &survey->links) {
		const struct link *link = links_at(&links, if_nametoindex(surveyed->name));

		if (link && link->owner == OWNER_US)
			result |= link_mend(&instance, link) ?:
					  surveyed->is_configured && how->network_is_set_up ?
					  link_improve(&instance, link, survey->config.mode) :
					  0;
	}
	result |= links_sync_egress(&instance);
	how->changed |= result > 0;
	return result < 0 ? -1 : 0;
}

static int attach_unless_renamed(struct reconciling *how, const struct load_request *request,
				 bool *renamed)
{
	if (if_nametoindex(request->interface) && !reconcile_step(how, request))
		return 0;
	if (if_nametoindex(request->interface))
		return -1;
	*renamed = true;
	return 0;
}

/* Sets @renamed if an interface lost its name between the survey and its turn. */
static int reconcile_once(struct reconciling *how, bool *renamed)
{
	/* A gateway that is gone for a moment must not lose its place. The next load tidies up. */
	struct load_request request = { .keep_spared = true };
	AUTO_SURVEY struct survey survey = { 0 };
	const struct gap *gap;
	bool needs_step = false;
	int result = 0;

	if (survey_take(&survey, SURVEY_HOST))
		return -1;
	if (!survey.is_loaded)
		return 0;
	vec_for_each(gap, &survey.gaps) {
		needs_step |= gap->kind == GAP_UNSPARED || gap->kind == GAP_MISZONED ||
			      gap->kind == GAP_UNFINISHED;
		how->changed |= gap->kind == GAP_UNFINISHED;
	}
	if (needs_step)
		result = reconcile_step(how, &request);
	result |= improve_links(how, &survey);
	request.mode = survey.config.mode;
	vec_for_each(gap, &survey.gaps) {
		request.interface = gap->subject;
		if (gap->kind == GAP_UNATTACHED)
			result |= attach_unless_renamed(how, &request, renamed);
		else if (gap->kind == GAP_NO_INTERFACE && how->needs_interfaces)
			result = fail(
				"there is no interface \"%s\"; it is attached as soon as it appears",
				gap->subject);
		else if (gap->kind == GAP_NO_INTERFACE && how->at_boot)
			say("%s is not there yet; it is attached as soon as it appears",
			    gap->subject);
	}
	return result;
}

/* At boot, udev renames interfaces while this runs. Any later rename starts a run of its own. */
int reconcile(struct reconciling *how)
{
	bool renamed = false;
	const int result = reconcile_once(how, &renamed);

	return renamed ? reconcile_once(how, &renamed) | result : result;
}
