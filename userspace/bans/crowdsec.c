// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "bans/crowdsec.h"

#include <ctype.h>
#include <strings.h>
#include <yajl/yajl_tree.h>

#include "base/units.h"
#include "lists/syntax.h"

static const char *member(yajl_val decision, const char *name)
{
	yajl_val value = yajl_tree_get(decision, (const char *[]){ name, NULL }, yajl_t_string);

	return value ? value->u.string : "";
}

/* Go writes what is left of it, which may be negative, under a millisecond, or centuries. */
static const char *parse_duration(const char *text, struct ban *ban, bool *blank)
{
	uint64_t duration;

	if (!isdigit((unsigned char)text[*text == '-']))
		return "the decision has no duration";
	if (duration_parse(text, &duration))
		ban->until = bw_now() + duration;
	else if (*text != '-' && strchr(text, 'h'))
		ban->until = BW_FOREVER;
	else
		*blank = true;
	return NULL;
}

static const char *parse_decision(yajl_val decision, struct ban *ban, bool *blank)
{
	const char *action = member(decision, "action"), *scope = member(decision, "scope");
	const char *value = member(decision, "value");

	if (strcmp(action, "add") != 0 && strcmp(action, "del") != 0)
		return "it is no decision in JSON with the action add or del";
	*blank = strcasecmp(member(decision, "type"), "ban") != 0 ||
		 (strcasecmp(scope, "ip") != 0 && strcasecmp(scope, "range") != 0);
	if (*blank)
		return NULL;
	if (entry_parse(value, strlen(value), &ban->entry, NULL) || ban->entry.scope.protocol)
		return "the decision's value is no address or prefix";
	if (*action == 'a')
		return parse_duration(member(decision, "duration"), ban, blank);
	ban_make_lift(ban);
	return NULL;
}

const char *crowdsec_parse(char *line, struct ban *ban, bool *blank)
{
	const char *problem;
	yajl_val decision;

	*blank = !line[strspn(line, " \t\r")];
	if (*blank)
		return NULL;
	decision = yajl_tree_parse(line, NULL, 0);
	problem = parse_decision(decision, ban, blank);
	if (!problem) {
		const char *scenario = member(decision, "scenario");

		/* A string is no longer than the JSON that spells it. */
		ban->note = memcpy(line, scenario, strlen(scenario) + 1);
	}
	yajl_tree_free(decision);
	return problem;
}
