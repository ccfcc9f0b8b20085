package ui

import (
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
)

func (a *App) learnMenu() g.Node {
	items := g.Group{a.menuOf("Take the tour", "Sheet of keys")(), h.Hr(), h.H3(g.Text("Lessons"))}
	for i, lesson := range a.lessons {
		lesson.Title = strconv.Itoa(i+1) + ". " + lesson.Title
		items = append(items, a.siteItem(lesson, lessonKey, a.lesson.name == lesson.Name))
	}
	return append(items, h.Hr(), a.item("Open a lesson from a file…", "", func() { tell(a, pick, "file") }))
}

// prose shows Markdown of the lesson, which the browser has rendered with all HTML in it escaped.
func (l *lessonState) prose(class, markdown string) g.Node {
	return g.If(markdown != "", div("markdown "+class, g.Raw(l.html[markdown])))
}

func (a *App) lessonPanel() g.Node {
	l := &a.lesson
	if l.name == "" {
		return nil
	}
	page, last := l.Pages[l.page], l.page == len(l.Pages)-1
	dots := make(g.Group, len(l.Pages))
	for i, p := range l.Pages {
		dots[i] = a.button(choose(l.solved[i], "dot solved", "dot"), func() { a.turnTo(i) }, current(i == l.page), h.Title(p.Title),
			h.Aria("label", "Page "+strconv.Itoa(i+1)+": "+p.Title+choose(l.solved[i], ", solved", "")), choose(l.solved[i], icon("check"), g.Text(strconv.Itoa(i+1))))
	}
	label, onward := "Next", func() { a.turnTo(l.page + 1) }
	switch next, exists := a.nextLesson(); {
	case !last:
	case l.unsolved() >= 0:
		label, onward = "First open task", func() { a.turnTo(l.unsolved()) }
	case exists:
		label, onward = "Next lesson", func() { a.visit(origin{lessonKey, next.Name}) }
	default:
		label, onward = "Finish", a.closeLesson
	}
	return g.Group{
		div("panel-head", h.H2(h.Class("clip"), g.Text(l.Title)), a.iconButton("undo", "Reset the lesson's program", a.resetLesson), a.iconButton("close", "Close the lesson", a.closeLesson)),
		div("scroll padded", key([]any{l.name, l.page}), h.TabIndex("0"), h.H3(g.Text(page.Title)), l.prose("", page.Text),
			g.Iff(page.Task != nil, func() g.Node { return a.taskCard(page.Task) })),
		div("pager", choose(last && l.unsolved() < 0, success("Lesson complete"), div("dots", dots)),
			a.button(choose(page.Task == nil || l.solved[l.page], "button small primary", "button small"), onward, h.ID("lesson-next"), g.Text(label))),
	}
}

func (a *App) taskCard(task *protocol.Task) g.Node {
	l := &a.lesson
	if l.solved[l.page] {
		return div("task solved", l.prose("ask", task.Ask),
			h.Div(h.Role("status"), h.Data("reveal", "solved"), success("Right."), l.prose("", task.Then)),
			a.button("link", func() { a.setSolved(l.page, false) }, g.Text("Do it again")))
	}
	return a.form("task", func(fields map[string]string) { a.submitTask(fields["answer"]) }, h.ID("task-"+strconv.Itoa(l.page)), l.prose("ask", task.Ask),
		g.Map(task.Choices, func(choice string) g.Node {
			return h.Label(h.Input(h.Type("radio"), h.Name("answer"), h.Value(choice)), g.Text(choice))
		}),
		div("actions", g.If(task.Typed && task.Choices == nil, field("answer", "Answer", "", key(l.name), h.Placeholder("Your answer"))), submitButton("Check")),
		g.If(l.refusal != "", h.Div(h.Data("reveal", l.refusal), problem(&protocol.Fault{Message: "Not yet: " + l.refusal + "."}), l.prose("hint", task.Hint))))
}
