// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "report/reach.h"

#include "base/json.h"
#include "config/settings.h"
#include "image/zones.h"

struct list_reach list_reach_of(const struct list_options *options)
{
	struct list_reach reach = { options->match % BW_MATCHES, options->invert, { "" } };

	memcpy(reach.interfaces.patterns, options->interfaces.patterns,
	       sizeof(reach.interfaces) - 1);
	return reach;
}

struct list_reach list_reach_in(const struct bw_view *image, const struct bw_list_info *list)
{
	return (struct list_reach){ list->match % BW_MATCHES, list->inverted,
				    zone_of_list(image, list) };
}

char *list_reach_text(struct list_reach reach)
{
	static const char *const matches[BW_MATCHES] = { "", ", by destination",
							 ", by source and destination" };

	return must_printf("%s%s%s%s", matches[reach.match], reach.inverted ? ", inverted" : "",
			   *reach.interfaces.patterns ? ", on " : "", reach.interfaces.patterns);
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
}
