// SPDX-License-Identifier: GPL-2.0
/* Judges a pair of edges, one into a process and one out of it, by the role of that process. */
#include "file_rules.h"
#include "graph/edges.h"
#include "process_rules.h"

/* A launcher may fork again before it runs a command, as cron does. */
#define FORKS_TO_COMMAND 3
/* How many earlier launches a command is compared with. */
#define LAUNCHES_COMPARED 64

static bool is_launch(const struct provcap_act *act)
{
	return act && !act->inward &&
	       act->edge.type == PROVCAP_EVENT_PROCESS_FORK &&
	       !act->edge.lasting;
}

static bool take_successor(void *found, const struct provcap_graph_edge *edge,
			   bool ending)
{
	if (provcap_is_lineage(edge))
		*(struct provcap_graph_node **)found = edge->to;
	return !provcap_is_lineage(edge);
}

/* The first process from @child on that ran a program, or else the last that was found. */
static const struct provcap_graph_node *
command_of(struct provcap_graph_node *child)
{
	for (int i = 0;
	     i < FORKS_TO_COMMAND && !(child->traits & PROVCAP_RAN_PROGRAM);
	     i++)
		provcap_scan_edges(child->graph,
				   (struct provcap_edge_query){
					   .scan = PROVCAP_EDGES_OUT_OF,
					   .node = child,
					   .visit = take_successor,
					   .context = &child });
	return child;
}

static const struct provcap_graph_node *
launched_by(const struct provcap_act *launch)
{
	if (!launch->command)
		((struct provcap_act *)launch)->command =
			command_of(launch->other);
	return launch->command;
}

/* Whether the launcher had not run the command of @launch before it read @setting. */
static bool is_new_command(const struct provcap_timeline *timeline,
			   const struct provcap_act *setting,
			   const struct provcap_act *launch)
{
	const char *command = launched_by(launch)->command;
	int compared = 0;

	for (guint i = provcap_timeline_index(timeline, setting->edge.begin);
	     i-- && compared < LAUNCHES_COMPARED;) {
		const struct provcap_act *act = provcap_act_at(timeline, i);

		if (!is_launch(act))
			continue;
		if (!g_strcmp0(command, launched_by(act)->command))
			return false;
		compared++;
	}
	return true;
}

/* One user's crontab is no cause of another's job, and none is a cause of a job that ran before. */
static enum provcap_story_rule
judge_setting(const struct provcap_question *question,
	      enum provcap_story_rule otherwise)
{
	const struct provcap_act *input = question->input,
				 *output = question->output;
	const struct provcap_file_habits *habits;

	if (provcap_is_stream(input->other) ||
	    input->other->kind == PROVCAP_NODE_PROCESS || !is_launch(output))
		return otherwise;
	habits = provcap_file_habits(question->files, input->other);
	if (!habits->changed ||
	    (habits->writer && habits->writer != launched_by(output)->uid) ||
	    !is_new_command(question->timeline, input, output))
		return otherwise;
	return PROVCAP_BY_CHANGED_SETTING;
}

static enum provcap_story_rule
judge_ancestor(const struct provcap_question *question)
{
	const struct provcap_timeline *timeline = question->timeline;
	const struct provcap_act *output = question->output;

	if (timeline->has_many_clients && output &&
	    output->unit != PROVCAP_FIRST_UNIT)
		return PROVCAP_BY_SERVICE;
	if (timeline->role == PROVCAP_LAUNCHER && is_launch(output) &&
	    launched_by(output)->session != timeline->node->session)
		return PROVCAP_BY_SERVICE;
	return PROVCAP_BY_ANCESTOR;
}

static bool is_name_server(const struct provcap_graph_node *socket)
{
	return socket->addresses[1] &&
	       g_str_has_suffix(socket->addresses[1], ":53");
}

/* Whether the process has opened the unix connection that it reads in @input. */
static bool is_reply(const struct provcap_timeline *timeline,
		     const struct provcap_act *input)
{
	if (input->other->kind != PROVCAP_NODE_SOCKET ||
	    input->other->traits & PROVCAP_OVER_IP)
		return false;
	return timeline->role != PROVCAP_SERVER &&
	       input->edge.type != PROVCAP_EVENT_SOCKET_ACCEPT &&
	       input->other->addresses[0] && *input->other->addresses[0];
}

/* A vfork child shares its parent's memory only on its way to an exec. */
static bool is_vfork(const struct provcap_graph_edge *edge)
{
	struct provcap_graph_node *child =
		edge->from->born > edge->to->born ? edge->from : edge->to;

	return edge->lasting == PROVCAP_SHARED_ADDRESS_SPACE &&
	       command_of(child)->pid == child->pid &&
	       command_of(child) != child;
}

/* The rules that look at one edge alone. Returns PROVCAP_BY_FLOW if none has a say. */
static enum provcap_story_rule
judge_alone(const struct provcap_question *question,
	    const struct provcap_act *act)
{
	const struct provcap_timeline *timeline = question->timeline;

	if (g_hash_table_contains(timeline->own_pipes, act->other))
		return PROVCAP_BY_WAKEUP;
	if (is_name_server(act->other) ||
	    (act->inward && !question->for_data && is_reply(timeline, act)))
		return PROVCAP_BY_LOOKUP;
	if (act->other->kind == PROVCAP_NODE_PROCESS)
		return is_vfork(&act->edge) ? PROVCAP_BY_SHARED :
					      PROVCAP_BY_FLOW;
	if (provcap_is_stream(act->other))
		return PROVCAP_BY_FLOW;
	if (act->inward)
		return provcap_judge_file(question->files, &act->edge,
					  question->for_data);
	return provcap_judge_written_file(question->files, &act->edge);
}

static bool meet_in_burst(const struct provcap_graph_edge *input,
			  const struct provcap_graph_edge *output)
{
	return (provcap_is_burst(input) || provcap_is_burst(output)) &&
	       input->begin <= output->end && input->end >= output->begin;
}

/*
 * The first message of a dialogue is no cause of its later answers. Nor is a message that another
 * has followed when a burst of answers begins, since the flow cache may have skipped its answer.
 */
static bool was_answered_before(const struct provcap_question *question)
{
	const struct provcap_act *input = question->input,
				 *output = question->output, *last;

	if (output->is_dialogue && input->begins_burst)
		return true;
	if (!(output->begins_burst || provcap_is_burst(&output->edge)) ||
	    !input->channel || input->channel != output->channel)
		return false;
	last = provcap_timeline_last_input(question->timeline, output,
					   output->edge.begin);
	return last && last->edge.begin > input->edge.begin;
}

static enum provcap_story_rule
judge_units(const struct provcap_question *question)
{
	const struct provcap_act *input = question->input,
				 *output = question->output;
	const struct provcap_timeline *timeline = question->timeline;
	bool is_stream = provcap_is_stream(input->other);
	bool together = input->unit == output->unit &&
			input->unit != PROVCAP_NO_UNIT;

	if (timeline->role != PROVCAP_SERVER &&
	    timeline->role != PROVCAP_PLAIN && is_stream &&
	    meet_in_burst(&input->edge, &output->edge))
		return PROVCAP_BY_BURST;
	switch (timeline->role) {
	case PROVCAP_SERVER:
		if (was_answered_before(question))
			return PROVCAP_BY_OTHER_REQUEST;
		if (output->unit == PROVCAP_NO_UNIT)
			return judge_setting(question,
					     PROVCAP_BY_OTHER_REQUEST);
		return together || output->last_input == input ?
			       PROVCAP_BY_REQUEST :
			       PROVCAP_BY_OTHER_REQUEST;
	case PROVCAP_SHELL:
		if (together ||
		    (!is_stream &&
		     provcap_is_named(input->other, timeline->node)))
			return PROVCAP_BY_COMMAND;
		return PROVCAP_BY_OTHER_COMMAND;
	case PROVCAP_LAUNCHER:
		if (!is_stream &&
		    provcap_is_named(input->other, timeline->node))
			return PROVCAP_BY_FLOW;
		if (is_launch(output) && input->other->received && !is_stream)
			return judge_setting(question,
					     PROVCAP_BY_OTHER_COMMAND);
		return together ? PROVCAP_BY_COMMAND : PROVCAP_BY_OTHER_COMMAND;
	case PROVCAP_RELAY:
		if (is_stream)
			return together || output->last_input == input ?
				       PROVCAP_BY_RELAYED :
				       PROVCAP_BY_OTHER_TURN;
		return PROVCAP_BY_FLOW;
	default:
		return PROVCAP_BY_FLOW;
	}
}

enum provcap_story_rule
provcap_judge_process(const struct provcap_question *question)
{
	const struct provcap_act *input = question->input,
				 *output = question->output;
	const struct provcap_act *far = question->input_is_given ? output :
								   input;
	enum provcap_story_rule rule = PROVCAP_BY_FLOW, alone;

	g_assert(far);

	if (input && provcap_is_lineage(&input->edge))
		rule = judge_ancestor(question);
	else if (input && input->other->kind == PROVCAP_NODE_FILE &&
		 provcap_is_code(&input->edge))
		rule = question->input_is_given ? PROVCAP_BY_CHANGED_CODE :
						  PROVCAP_BY_FLOW;
	else if (input && output && provcap_is_screen(input->other) &&
		 provcap_is_keyboard(output->other))
		rule = PROVCAP_BY_SCREEN;
	else if (input && output)
		rule = judge_units(question);
	if (!provcap_story_rule_info(rule)->includes)
		return rule;
	alone = judge_alone(question, far);
	return alone == PROVCAP_BY_FLOW ? rule : alone;
}
