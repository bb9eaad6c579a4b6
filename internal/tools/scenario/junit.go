package scenario

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"
)

type junitSuite struct {
	XMLName  xml.Name    `xml:"testsuite"`
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Time     string      `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name      string      `xml:"name,attr"`
	Classname string      `xml:"classname,attr"`
	File      string      `xml:"file,attr"`
	Time      string      `xml:"time,attr"`
	Failure   *junitFault `xml:"failure"`
	Error     *junitFault `xml:"error"`
}

type junitFault struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes results as JUnit XML. Unusable input is an error there, and not a failure.
func WriteJUnit(w io.Writer, results []Result) error {
	suite := junitSuite{Name: "btexec", Tests: len(results)}
	total := 0.0
	for _, r := range results {
		c := junitCase{Name: r.Name, Classname: r.File, File: r.File, Time: fmt.Sprintf("%.3f", r.Took.Seconds())}
		report := r.Report()
		message, _, _ := strings.Cut(report, "\n")
		if r.Failed() {
			suite.Failures, c.Failure = suite.Failures+1, &junitFault{message, report}
		} else if r.Err != nil {
			suite.Errors, c.Error = suite.Errors+1, &junitFault{message, report}
		}
		suite.Cases, total = append(suite.Cases, c), total+r.Took.Seconds()
	}
	suite.Time = fmt.Sprintf("%.3f", total)
	text, err := xml.MarshalIndent(suite, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}
