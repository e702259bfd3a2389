// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "report/reach.h"

#include <sys/param.h>

#include "config/settings.h"
#include "image/exempt.h"
#include "image/zones.h"
#include "lists/syntax.h"
#include "report/json.h"

struct list_reach list_reach_of(const struct list_options *options)
{
	struct list_reach reach = {
		options->match % BW_MATCHES, options->invert, { "" }, &options->exempt
	};

	memcpy(reach.interfaces.patterns, options->interfaces.patterns,
	       sizeof(reach.interfaces) - 1);
	return reach;
}

struct list_reach list_reach_in(const struct bw_view *image, const struct bw_list_info *list)
{
	return (struct list_reach){ list->match % BW_MATCHES, list->inverted,
				    zone_of_list(image, list), exempt_of_list(image, list) };
}

/* A stored count is not trusted. */
static uint32_t exempt_count(struct list_reach reach)
{
	return MIN(reach.exempt->count, BW_EXEMPT_MAX);
}

static struct entry_text exempt_text(struct list_reach reach, uint32_t i)
{
	const struct entry entry = entry_from_span(reach.exempt->range[i].span,
						   reach.exempt->range[i].family % BW_FAMILIES);

	return entry_format(&entry);
}

char *list_reach_text(struct list_reach reach)
{
	static const char *const matches[BW_MATCHES] = { "", ", by destination",
							 ", by source and destination" };
	char *text =
		must_printf("%s%s%s%s", matches[reach.match], reach.inverted ? ", inverted" : "",
			    *reach.interfaces.patterns ? ", on " : "", reach.interfaces.patterns);

	for (uint32_t i = 0; i < exempt_count(reach); i++)
		must_append(&text, "%s %s", i ? "" : ", exempting", exempt_text(reach, i).text);
	return text;
}

void list_reach_json_members(struct list_reach reach)
{
	char *rest = *reach.interfaces.patterns ? reach.interfaces.patterns : NULL;

	json_string("match", match_names[reach.match]);
	json_bool("invert", reach.inverted);
	json_array("interfaces");
	for (const char *pattern; (pattern = strsep(&rest, " "));)
		json_string(NULL, pattern);
	json_array_end();
	json_array("exempt");
	for (uint32_t i = 0; i < exempt_count(reach); i++)
		json_string(NULL, exempt_text(reach, i).text);
	json_array_end();
}
