package gen

import (
	"github.com/dave/jennifer/jen"

	"github.com/tidemark/tidemark/csvfile/cell"
)

func (p *goPackage) sourceFile() *jen.File {
	f := newFile(p.name)
	f.Const().Defs(
		jen.Comment("If this overflows, the code is too old for the Tidemark in go.mod: generate it again."),
		jen.Id("_").Op("=").Uint().Parens(jen.Lit(cell.MaxGenVersion).Op("-").Qual(cellPath, "MinGenVersion")),
		jen.Comment("If this overflows, the Tidemark in go.mod is too old for the code: upgrade it."),
		jen.Id("_").Op("=").Uint().Parens(jen.Qual(cellPath, "MaxGenVersion").Op("-").Lit(cell.MaxGenVersion)),
	)

	comment(f, "Source is what a load.Loader needs to load these files.")
	f.Var().Id("Source").Op("=").Qual(csvfilePath, "Source").Add(onePerLine("{", "}",
		jen.Id("Schema").Op(":").Add(sourceLiteral(p.source)),
		jen.Id("Decoder").Op(":").Id("decoder").Values(),
	))

	f.Line()
	f.Type().Id("decoder").Struct()
	comment(f, "Decode appends records to dst a column at a time. It applies the rules and\ndefaults above, and returns the records that break them.")
	f.Func().Params(jen.Id("decoder")).Id("Decode").
		Params(jen.Id("src").Op("*").Qual(cellPath, "Records"), jen.Id("dst").Op("*").Qual(cellPath, "Batch")).
		Index().Qual(cellPath, "Reject").
		BlockFunc(p.decodeBody)
	return f
}

func (p *goPackage) decodeBody(g *jen.Group) {
	call := func(method string, args ...jen.Code) *jen.Statement { return jen.Id("dst").Dot(method).Call(args...) }
	g.Add(call("Begin", jen.Id("src")))
	for i, field := range p.fields {
		g.Add(call(goTypes[field.column.Type].decode, jen.Lit(i))).Comment(commentSafe(field.column.Name))
	}
	g.Return(call("End"))
}
