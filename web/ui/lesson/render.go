package lesson

import (
	"fmt"
	"slices"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

// Render shows the page in view.
func (p *Panel) Render() g.Node {
	if p.name == "" {
		return nil
	}
	page := p.content.Pages[p.page]
	label, onward := p.onward()
	class := w.Choose(page.Task == nil || p.solved[p.page], "button small primary", "button small")
	return g.Group{
		w.Div("panel-head",
			h.H2(h.Class("clip"), g.Text(p.content.Title)),
			w.Tool("undo", "Reset the lesson's program", p.reset),
			w.Tool("close", "Close the lesson", p.close)),
		w.Div("scroll padded", w.Key(p.name, p.page), h.TabIndex("0"),
			h.H3(g.Text(page.Title)), p.prose("", page.Text), p.taskCard(page.Task)),
		w.Div("pager", p.dots(), w.Button(class, onward, h.ID("lesson-next"), g.Text(label))),
	}
}

func (p *Panel) atEnd() bool { return p.page == len(p.content.Pages)-1 }

// prose shows Markdown of the lesson, which the browser has rendered with all HTML in it escaped.
func (p *Panel) prose(class, markdown string) g.Node {
	return g.If(markdown != "", w.Div("markdown "+class, g.Raw(p.html[markdown])))
}

func (p *Panel) dots() g.Node {
	if p.atEnd() && p.unsolved() < 0 {
		return w.Success("Lesson complete")
	}
	var dots g.Group
	for i, page := range p.content.Pages {
		class, label, face := "dot", fmt.Sprintf("Page %d: %s", i+1, page.Title), g.Text(strconv.Itoa(i+1))
		if p.solved[i] {
			class, label, face = "dot solved", label+", solved", w.Icon("check")
		}
		dots = append(dots, w.Button(class, w.By(p.turnTo, i), w.Current(i == p.page),
			h.Title(page.Title), h.Aria("label", label), face))
	}
	return w.Div("dots", dots)
}

// onward returns the label and the action of the button that goes on.
func (p *Panel) onward() (string, func()) {
	if !p.atEnd() {
		return "Next", w.By(p.turnTo, p.page+1)
	}
	if open := p.unsolved(); open >= 0 {
		return "First open task", w.By(p.turnTo, open)
	}
	lessons := p.s.Lessons()
	at := slices.IndexFunc(lessons, func(entry protocol.Example) bool { return entry.Name == p.name })
	if at < 0 || at+1 == len(lessons) {
		return "Finish", p.close
	}
	return "Next lesson", func() { p.links.Visit(session.Lesson(lessons[at+1].Name)) }
}

func (p *Panel) taskCard(task *protocol.Task) g.Node {
	if task == nil {
		return nil
	}
	if p.solved[p.page] {
		return w.Div("task solved",
			p.prose("ask", task.Ask),
			h.Div(h.Role("status"), h.Data("reveal", "solved"), w.Success("Right."), p.prose("", task.Then)),
			w.Link("Do it again", func() { p.setSolved(false) }))
	}
	radio := func(choice string) g.Node {
		return h.Label(h.Input(h.Type("radio"), h.Name("answer"), h.Value(choice)), g.Text(choice))
	}
	answer := w.Field("answer", "Answer", "", w.Key(p.name), h.Placeholder("Your answer"))
	why, trial := p.refusal.Refusal, p.refusal.Trial
	refusal := h.Div(h.Data("reveal", why), w.Alert("Not yet: "+why+"."),
		g.If(trial != "" && trial != p.s.Plan().Input, h.P(w.Link("Try the script on that program", p.openTrial))),
		p.prose("hint", task.Hint))
	return w.Form("task", p.submit, h.ID("task-"+strconv.Itoa(p.page)),
		p.prose("ask", task.Ask),
		g.Map(task.Choices, radio),
		w.Div("actions", g.If(task.Typed && task.Choices == nil, answer), w.Submit("Check")),
		g.If(why != "", refusal))
}
